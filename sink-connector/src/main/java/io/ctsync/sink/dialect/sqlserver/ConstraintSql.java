package io.ctsync.sink.dialect.sqlserver;

import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.TableName;
import io.ctsync.common.sqlserver.Tsql;
import io.ctsync.sink.model.DestinationConstraint;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The sink's T-SQL for finding, suspending and restoring constraints. */
final class ConstraintSql {
    private static final String FOREIGN_KEYS = """
            SELECT f.name, cs.name, c.name, ps.name, p.name, f.is_not_trusted,
                f.delete_referential_action, f.update_referential_action
            FROM sys.foreign_keys AS f
            JOIN sys.tables AS c ON c.object_id = f.parent_object_id
            JOIN sys.schemas AS cs ON cs.schema_id = c.schema_id
            JOIN sys.tables AS p ON p.object_id = f.referenced_object_id
            JOIN sys.schemas AS ps ON ps.schema_id = p.schema_id
            WHERE f.is_disabled = 0
            ORDER BY f.object_id""";

    /** Disabling a clustered index would take its table offline. */
    private static final String UNIQUE_INDEXES = """
            SELECT i.name, s.name, t.name, i.ignore_dup_key
            FROM sys.indexes AS i
            JOIN sys.tables AS t ON t.object_id = i.object_id
            JOIN sys.schemas AS s ON s.schema_id = t.schema_id
            WHERE i.is_unique = 1 AND i.is_primary_key = 0 AND i.is_disabled = 0 AND i.type = 2
            ORDER BY i.object_id, i.index_id""";

    static final String CASCADES = """
        SELECT f.name, s.name, c.name, COL_NAME(k.parent_object_id, k.parent_column_id), COL_NAME(k.referenced_object_id, k.referenced_column_id)
        FROM sys.foreign_keys AS f
        JOIN sys.foreign_key_columns AS k ON k.constraint_object_id = f.object_id
        JOIN sys.tables AS c ON c.object_id = f.parent_object_id
        JOIN sys.schemas AS s ON s.schema_id = c.schema_id
        WHERE f.is_disabled = 0 AND f.delete_referential_action <> 0 AND f.referenced_object_id = OBJECT_ID(?)
        ORDER BY f.object_id, k.constraint_column_id""";

    /** A login sees a foreign key only if it has a permission on the child table. */
    static final String VISIBILITY = """
        SELECT OBJECTPROPERTY(OBJECT_ID(?), 'TableHasForeignRef'),
          HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION'),
          HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'SELECT'), USER_NAME()""";

    private ConstraintSql() {}

    static List<DestinationConstraint> read(SqlSession session) throws SQLException {
        List<DestinationConstraint> constraints = new ArrayList<>(session.list(UNIQUE_INDEXES, List.of(), row -> {
            TableName table = new TableName(row.getString(2), row.getString(3));
            String alter = "ALTER INDEX " + Tsql.quote(row.getString(1)) + " ON " + Tsql.quote(table);
            return new DestinationConstraint(
                    row.getString(1), table, null, row.getBoolean(4), alter + " DISABLE", alter + " REBUILD");
        }));
        constraints.addAll(session.list(FOREIGN_KEYS, List.of(), row -> {
            TableName table = new TableName(row.getString(2), row.getString(3));
            String alter = "ALTER TABLE " + Tsql.quote(table);
            String check = "CHECK CONSTRAINT " + Tsql.quote(row.getString(1));
            // A key that wasn't trusted may never have held for the old rows, so it comes back unchecked.
            String on = alter + (row.getBoolean(6) ? " " : " WITH CHECK ") + check;
            TableName parent = new TableName(row.getString(4), row.getString(5));
            boolean acts = row.getInt(7) + row.getInt(8) > 0;
            return new DestinationConstraint(row.getString(1), table, parent, acts, alter + " NO" + check, on);
        }));
        return constraints;
    }
}
