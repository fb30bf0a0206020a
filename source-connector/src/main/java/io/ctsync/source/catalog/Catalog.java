package io.ctsync.source.catalog;

import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.TableName;
import io.ctsync.common.sqlserver.DatabaseIdentity;
import io.ctsync.common.sqlserver.ValueReader;
import io.ctsync.source.sql.CatalogSql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;

/** Reads the state of the database and its tables. */
public record Catalog(SqlSession session) {
    public record Fingerprint(long version, String definitions) {}

    public Database database() throws SQLException {
        return session.one(
                CatalogSql.DATABASE,
                row -> new Database(
                        row.getString(1),
                        row.getString(2),
                        row.getObject(3) != null,
                        row.getInt(4) == 1,
                        "READ_ONLY".equals(row.getString(5))));
    }

    /** Stays equal for as long as there is nothing to read. */
    public Fingerprint fingerprint() throws SQLException {
        return session.one(
                CatalogSql.FINGERPRINT,
                row -> new Fingerprint(
                        row.getLong(1),
                        String.join("/", row.getString(2), row.getString(3), row.getString(4), row.getString(5))));
    }

    /** Empty if Change Tracking is off. */
    public Optional<DatabaseVersion> now(String recoveryFork) throws SQLException {
        return session.one(CatalogSql.NOW, row -> {
            long timeMs = ValueReader.utc(row, 2).toEpochMilli();
            return Optional.ofNullable(row.getObject(1, Long.class))
                    .map(at -> new DatabaseVersion(at, timeMs, recoveryFork));
        });
    }

    public List<CatalogTable> allTables() throws SQLException {
        return session.list(CatalogSql.ALL_TABLES, List.of(), Catalog::table);
    }

    public List<CatalogTable> trackedTables() throws SQLException {
        return session.list(CatalogSql.TRACKED_TABLES, List.of(), Catalog::table);
    }

    public String recoveryFork() throws SQLException {
        return DatabaseIdentity.recoveryFork(session);
    }

    /** Empty if automatic cleanup is off, or the login can't see the setting. */
    public Optional<Long> retentionMs() throws SQLException {
        return session.ifReadable(CatalogSql.RETENTION_MS)
                .flatMap(rows -> rows.stream().filter(ms -> !ms.isEmpty()).findFirst())
                .map(Long::valueOf);
    }

    public boolean showsCommitTimes() throws SQLException {
        return session.ifReadable(CatalogSql.PROBE_COMMIT_TIMES).isPresent();
    }

    private static CatalogTable table(ResultSet row) throws SQLException {
        return new CatalogTable(
                row.getInt(1),
                new TableName(row.getString(2), row.getString(3)),
                row.getObject(4, LocalDateTime.class),
                row.getObject(5, LocalDateTime.class),
                row.getObject(6) != null,
                row.getLong(7),
                row.getObject(8, Long.class));
    }
}
