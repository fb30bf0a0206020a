package io.ctsync.source.read;

import com.microsoft.sqlserver.jdbc.ISQLServerConnection;
import io.ctsync.common.jdbc.SqlErrors;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.monitor.TaskHealth;
import io.ctsync.common.tsql.CatalogColumn;
import io.ctsync.source.SourceConfig;
import io.ctsync.source.catalog.Catalog;
import io.ctsync.source.catalog.CatalogChangedException;
import io.ctsync.source.catalog.CatalogTable;
import io.ctsync.source.catalog.Database;
import io.ctsync.source.catalog.Moment;
import io.ctsync.source.sql.CatalogSql;
import io.ctsync.source.sql.TableSql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** One look at the database for all of a task's tables, over one connection. */
final class Cycle {

    private final SqlSession session;
    private final Database database;
    private final Tables tables;
    private final SourceConfig config;
    private final @Nullable Publisher publisher;
    private final Catalog catalog;
    private final Presence presence;
    private final String recoveryFork;
    private final boolean showsCommitTimes;
    private final boolean isolated;
    private final Interval heartbeat;
    private Catalog.@Nullable Fingerprint lastFingerprint;
    private @Nullable String startSnapshotSql;

    Cycle(SqlSession session, Database database, String recoveryFork, Tables tables) throws SQLException {
        this.session = session;
        this.database = database;
        this.recoveryFork = recoveryFork;
        this.tables = tables;
        this.config = tables.task().config();
        this.publisher = tables.publisher();
        this.catalog = new Catalog(session);
        this.presence = new Presence(session, database, tables.task().selection());
        this.showsCommitTimes = catalog.showsCommitTimes();
        this.isolated = config.readsSnapshots();
        this.heartbeat = new Interval(tables.task().pace(), config.getLong(SourceConfig.HEARTBEAT_INTERVAL));
        session.execute(CatalogSql.SESSION_OPTIONS);
        session.connection()
                .setTransactionIsolation(
                        isolated ? ISQLServerConnection.TRANSACTION_SNAPSHOT : Connection.TRANSACTION_READ_COMMITTED);
    }

    /** Returns whether the next one should follow at once. */
    boolean run() throws SQLException {
        List<TableReader> readers = tables.active();
        if (readers.isEmpty()) {
            return false;
        }
        Catalog.Fingerprint fingerprint = catalog.fingerprint();
        boolean beats = heartbeat.isDue();
        if (!beats
                && fingerprint.equals(lastFingerprint)
                && (publisher == null || !publisher.isVerificationDue())
                && readers.stream().noneMatch(TableReader::isBusy)) {
            return false;
        }
        if (beats) {
            tables.task().metrics().streaming().retention(catalog.retentionMs().orElse(TaskHealth.UNKNOWN));
        }
        Set<TableReader> present;
        try {
            present = read(readers, beats, fingerprint);
        } catch (SQLException e) {
            if (SqlErrors.isDenied(e)) {
                if (!session.connection().getAutoCommit()) {
                    session.connection().rollback();
                }
                presence.requireAccess(readers);
            }
            throw e;
        }
        lastFingerprint = fingerprint;
        if (beats) {
            heartbeat.done();
        }
        return present.stream().anyMatch(TableReader::isHurried);
    }

    /** The server's, when the last run began. */
    long version() {
        return lastFingerprint == null ? 0 : lastFingerprint.version();
    }

    /** Returns the tables that were there. */
    private Set<TableReader> read(List<TableReader> readers, boolean beats, Catalog.Fingerprint before)
            throws SQLException {
        if (isolated && !beginSnapshot(readers)) {
            presence.checkAbsent(readers, Set.of(), beats);
            return Set.of();
        }
        // The next attempt's look at the database says what to do.
        Moment now = catalog.now(recoveryFork)
                .orElseThrow(() -> new CatalogChangedException("Change Tracking was turned off"));
        Snapshot snapshot = new Snapshot(session, now, showsCommitTimes, isolated);
        Map<TableReader, CatalogTable> present = presence.tracked(readers);
        for (Map.Entry<TableReader, CatalogTable> table : present.entrySet()) {
            if (table.getValue().minValidVersion() == null) {
                presence.requireAccess(readers);
                throw new CatalogChangedException(
                        "The tracking of " + table.getValue().name() + " changed during a read");
            }
            table.getKey().checkHistory(table.getValue(), now);
        }
        if (publisher != null) {
            publisher.open(now);
        }
        long sent = tables.task().run().sent();
        if (lastFingerprint == null || !lastFingerprint.definitions().equals(before.definitions())) {
            tables.task().guards().observe(snapshot);
        }
        new Round(snapshot, tables, database, presence, present).run(beats);
        if (isolated && tables.task().run().sent() > sent) {
            requireSnapshotsVersion(now);
        }
        // The catalog isn't versioned, so a roster could name a constraint that this snapshot's rows don't meet yet.
        if (publisher != null
                && publisher.describe(snapshot, present)
                && !catalog.fingerprint().definitions().equals(before.definitions())) {
            throw new SQLTransientException("A table's definition changed during the snapshot");
        }
        // This commits.
        session.connection().setAutoCommit(true);
        presence.checkAbsent(readers, present.keySet(), beats);
        if (publisher != null && readers.stream().noneMatch(TableReader::isSuspended)) {
            publisher.checkpoint(now);
        }
        return present.keySet();
    }

    /** Microsoft's documentation only implies that the version is the snapshot's. If it weren't, changes would be passed over. */
    private void requireSnapshotsVersion(Moment now) throws SQLException {
        long version = catalog.now(recoveryFork).map(Moment::version).orElse(now.version());
        if (version != now.version()) {
            throw new ConnectException(
                    "This server's Change Tracking version moved from " + now.version() + " to " + version
                            + " within one snapshot, so changes may have been passed over. Set "
                            + SourceConfig.ISOLATION
                            + "=read_committed, and run ctsync resync for every table. Please report this, with the server's version.");
        }
    }

    /** False if there is no table to begin it with. */
    private boolean beginSnapshot(List<TableReader> readers) throws SQLException {
        if (startSnapshotSql == null) {
            startSnapshotSql = findSnapshotStart(readers);
        }
        if (startSnapshotSql == null) {
            return false;
        }
        session.connection().setAutoCommit(false);
        // Fetched to its end, since the driver drops an error in a result that is merely closed.
        session.forEach(startSnapshotSql, List.of(), row -> {});
        return true;
    }

    private @Nullable String findSnapshotStart(List<TableReader> readers) throws SQLException {
        for (CatalogTable table : presence.tracked(readers).values()) {
            for (CatalogColumn column : presence.columnsOf(List.of(table)).getOrDefault(table.objectId(), List.of())) {
                if (column.column().isKey()) {
                    return TableSql.startSnapshot(table.name(), column.column());
                }
            }
        }
        return null;
    }
}
