package io.ctsync.cli.db;

import static java.util.stream.Collectors.joining;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.TableName;
import io.ctsync.common.sqlserver.Tsql;
import io.ctsync.source.sql.FixSql;
import java.util.List;

/** The T-SQL of the script that check prints, besides {@link FixSql}'s. The command line never runs it. */
public final class ScriptSql {
    private ScriptSql() {}

    public static String use(String database) {
        return "USE " + Tsql.quote(database) + ";";
    }

    /** A batch that does nothing in another database, where it would run after a USE that failed. */
    public static String onlyIn(String database, String statement) {
        // CREATE SCHEMA must stand alone in its batch.
        return "IF DB_NAME() <> " + literal(database) + " RETURN;\n"
                + (statement.startsWith("CREATE SCHEMA") ? "EXEC (" + literal(statement) + ");" : statement);
    }

    /** Makes the schema's tables visible, and none of their rows readable. */
    public static String showSchema(String schema, String user) {
        return "GRANT VIEW CHANGE TRACKING ON SCHEMA::" + Tsql.quote(schema) + " TO " + Tsql.quote(user) + ";";
    }

    public static String retain(String database) {
        return "ALTER DATABASE " + Tsql.quote(database) + " SET CHANGE_TRACKING (CHANGE_RETENTION = 7 DAYS);";
    }

    /** Turns tracking on unless it is on already, for a table whose state the login can't see. */
    public static String ensureTracking(TableName table) {
        return "IF NOT EXISTS (SELECT 1 FROM sys.change_tracking_tables WHERE object_id = OBJECT_ID("
                + literal(Tsql.quote(table)) + ")) " + FixSql.enableTracking(table);
    }

    public static String grantColumns(TableName table, List<Column> columns, String user) {
        return "GRANT SELECT ON " + Tsql.quote(table) + " ("
                + columns.stream().map(column -> Tsql.quote(column.name())).collect(joining(", ")) + ") TO "
                + Tsql.quote(user) + ";";
    }

    public static String createLogin(String login) {
        String name = Tsql.quote(login);
        return "CREATE LOGIN " + name + " WITH PASSWORD = '<password>'; and in the database: CREATE USER " + name
                + " FOR LOGIN " + name + ";";
    }

    private static String literal(String text) {
        return "N'" + text.replace("'", "''") + "'";
    }
}
