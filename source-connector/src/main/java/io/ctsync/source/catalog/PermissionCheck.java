package io.ctsync.source.catalog;

import io.ctsync.common.jdbc.SqlErrors;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.Column;
import io.ctsync.common.model.TableName;
import io.ctsync.common.sqlserver.CatalogColumn;
import io.ctsync.source.config.Selection;
import io.ctsync.source.sql.CatalogSql;
import io.ctsync.source.sql.FixSql;
import io.ctsync.source.sql.TableSql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the permissions that the login lacks. Without them, a table can look as if it had no changes. */
public final class PermissionCheck {
    private final SqlSession session;
    private final Database database;
    private final Selection selection;

    public PermissionCheck(SqlSession session, Database database, Selection selection) {
        this.session = session;
        this.database = database;
        this.selection = selection;
    }

    /** One message, with its GRANT, for each of these tracked tables that can't be read. */
    public List<String> problems(List<CatalogTable> tables, Map<Integer, List<CatalogColumn>> columns)
            throws SQLException {
        Set<Integer> selectable = new HashSet<>();
        Set<Integer> trackable = new HashSet<>();
        session.forEach(CatalogSql.PERMISSIONS, List.of(), row -> {
            if (row.getInt(2) == 1) {
                selectable.add(row.getInt(1));
            }
            if (row.getInt(3) == 1) {
                trackable.add(row.getInt(1));
            }
        });
        List<String> problems = new ArrayList<>();
        for (CatalogTable table : tables) {
            List<Column> wanted = columns.getOrDefault(table.objectId(), List.of()).stream()
                    .map(CatalogColumn::column)
                    .filter(column -> selection.includes(table.name(), column))
                    .toList();
            List<String> missing = new ArrayList<>();
            // Grants on single columns don't show at the table's level.
            if (!selectable.contains(table.objectId())
                    && (wanted.isEmpty() || isDenied(TableSql.probeColumns(table.name(), wanted)))) {
                missing.add("SELECT");
            }
            if (!trackable.contains(table.objectId())) {
                missing.add("VIEW CHANGE TRACKING");
            }
            if (!missing.isEmpty()) {
                problems.add(lacks(String.join(", ", missing), table.name()));
            }
        }
        return problems;
    }

    /** For a table that left the catalog: it either is gone, or is hidden because the login lost every permission. */
    public Optional<String> problemWithHidden(TableName table) throws SQLException {
        return isDenied(TableSql.probeTable(table))
                ? Optional.of(lacks("SELECT, VIEW CHANGE TRACKING", table))
                : Optional.empty();
    }

    private String lacks(String permissions, TableName table) {
        return "The user " + database.user() + " lacks " + permissions + " on " + table + ". Run: "
                + FixSql.grant(permissions, table, database.user());
    }

    public boolean isDenied(String probe) throws SQLException {
        try {
            session.execute(probe);
            return false;
        } catch (SQLException e) {
            if (SqlErrors.isDenied(e) || SqlErrors.isMissingObject(e)) {
                return SqlErrors.isDenied(e);
            }
            throw e;
        }
    }
}
