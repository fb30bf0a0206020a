package io.ctsync.common.sqlserver;

import io.ctsync.common.Digest;
import io.ctsync.common.jdbc.SqlSession;
import java.sql.SQLException;
import java.time.LocalDateTime;

/**
 * Tells a SQL Server database from its namesakes, such as a restored copy on another server.
 *
 * @param place a digest of the server's name and the database's creation time, which a failover changes
 * @param history a digest of the recovery fork, which a restore changes; empty where the login can't read it
 */
public record DatabaseIdentity(String place, String history) {
    /** By name, since DB_ID() needn't agree with this view on Azure SQL Database. */
    private static final String PLACE =
            "SELECT CAST(SERVERPROPERTY('ServerName') AS nvarchar(128)), DB_NAME(), (SELECT create_date FROM sys.databases WHERE name = DB_NAME())";

    private static final String RECOVERY_FORK =
            "SELECT recovery_fork_guid FROM sys.database_recovery_status WHERE database_id = DB_ID()";

    private static final int DIGITS = 8;

    public static DatabaseIdentity read(SqlSession session, String recoveryFork) throws SQLException {
        String place = session.one(
                PLACE,
                row -> Digest.of(
                        DIGITS,
                        String.valueOf(row.getString(1)),
                        row.getString(2),
                        String.valueOf(row.getObject(3, LocalDateTime.class))));
        return new DatabaseIdentity(place, recoveryFork.isEmpty() ? "" : Digest.of(DIGITS, recoveryFork));
    }

    /** Empty where the login can't read it. A restore ends every connection, so once per connection is often enough. */
    public static String recoveryFork(SqlSession session) throws SQLException {
        return session.ifReadable(RECOVERY_FORK)
                .flatMap(rows -> rows.stream().findFirst())
                .orElse("");
    }

    public static DatabaseIdentity parse(String text) {
        int dash = text.indexOf('-');
        return dash < 0
                ? new DatabaseIdentity(text, "")
                : new DatabaseIdentity(text.substring(0, dash), text.substring(dash + 1));
    }

    /** The form that records carry. */
    public String text() {
        return place + "-" + history;
    }

    public boolean sharesHistoryWith(DatabaseIdentity other) {
        return !history.isEmpty() && history.equals(other.history);
    }
}
