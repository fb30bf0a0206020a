package io.ctsync.source.sql;

import io.ctsync.common.model.TableName;
import io.ctsync.common.sqlserver.Tsql;

/** Statements that messages suggest to a DBA. The source never runs them. */
public final class FixSql {
    private FixSql() {}

    public static String enableTracking(String database) {
        return "ALTER DATABASE " + Tsql.quote(database)
                + " SET CHANGE_TRACKING = ON (CHANGE_RETENTION = 7 DAYS, AUTO_CLEANUP = ON);";
    }

    public static String enableTracking(TableName table) {
        return "ALTER TABLE " + Tsql.quote(table) + " ENABLE CHANGE_TRACKING;";
    }

    public static String allowSnapshots(String database) {
        return "ALTER DATABASE " + Tsql.quote(database) + " SET ALLOW_SNAPSHOT_ISOLATION ON;";
    }

    public static String grant(String permissions, TableName table, String user) {
        return "GRANT " + permissions + " ON " + Tsql.quote(table) + " TO " + Tsql.quote(user) + ";";
    }

    public static String grantUnmask(String user) {
        return "GRANT UNMASK TO " + Tsql.quote(user) + ";";
    }

    public static String recountRows(TableName table) {
        return "DBCC UPDATEUSAGE (0, N'" + Tsql.quote(table).replace("'", "''") + "') WITH COUNT_ROWS;";
    }

    public static String grantOnSchema(String schema, String user) {
        return "GRANT SELECT, VIEW CHANGE TRACKING ON SCHEMA::" + Tsql.quote(schema) + " TO " + Tsql.quote(user) + ";";
    }
}
