package io.ctsync.source.read;

import io.ctsync.common.jdbc.Backoff;
import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.jdbc.SqlErrors;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.monitor.Once;
import io.ctsync.common.tsql.DatabaseIdentity;
import io.ctsync.source.SourceConfig;
import io.ctsync.source.catalog.Catalog;
import io.ctsync.source.catalog.CatalogChangedException;
import io.ctsync.source.catalog.Database;
import io.ctsync.source.catalog.Moment;
import io.ctsync.source.metrics.SourceMetrics;
import io.ctsync.source.position.PositionFormat;
import java.sql.SQLException;
import java.util.List;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A task's reader thread: it runs cycles, reconnects after faults that pass, and reports those that don't. */
public final class Reader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Reader.class);
    private static final long STOP_WAIT_MS = 2_000;
    /** DDL explains a missing column a few times. After that it is a filter that names one. */
    private static final int MAX_MISSING_OBJECTS = 6;

    private final SourceConfig config;
    private final OffsetStorageReader offsets;
    private final RecordQueue queue;
    private final Pace pace;
    private final RowLimit rowLimit;
    private final Grace untracked;
    private final SourceMetrics metrics;
    private final Once once = new Once();
    private final Thread thread = new Thread(this::run, "ctsync-reader");
    private final Backoff backoff = new Backoff();
    private volatile boolean stopped;
    private volatile @Nullable SqlSession session;
    private @Nullable Tables tables;
    private int missingObjects;

    public Reader(SourceConfig config, OffsetStorageReader offsets, RecordQueue queue, Pace pace) {
        this.config = config;
        this.offsets = offsets;
        this.queue = queue;
        this.pace = pace;
        this.rowLimit = new RowLimit(config.maxRowBytes());
        this.untracked = new Grace(config, pace);
        this.metrics = new SourceMetrics(config, queue, pace::nanos);
    }

    public void start() {
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        stopped = true;
        metrics.close();
        queue.close();
        rowLimit.reportUnwritten();
        SqlSession open = session;
        if (open != null) {
            open.cancel();
        }
        thread.interrupt();
        if (open == null) {
            return;
        }
        try {
            thread.join(STOP_WAIT_MS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        open.close();
    }

    private void run() {
        try {
            long delayMs = 0;
            while (!stopped) {
                pace.pause(delayMs);
                try (SqlSession open =
                        config.endpoint().openSqlServer(SourceConfig.APPLICATION, Endpoint.LOGIN_SECONDS)) {
                    session = open;
                    metrics.streaming().connected(true);
                    read(open);
                    delayMs = backoff.nextMs();
                } catch (SQLException e) {
                    delayMs = delayAfter(e);
                } catch (RecordQueue.Stalled e) {
                    // An open query blocks DDL, and its snapshot holds up the server's cleanup.
                    if (once.isNews(e.getClass())) {
                        LOG.info(
                                "Connect is slow to take records, so the snapshot ends here, and a new one goes on once it has.");
                    }
                    queue.awaitEmpty();
                    delayMs = 0;
                }
            }
        } catch (InterruptedException | RuntimeException | Error e) {
            // A thread that died unseen would look like a table without changes.
            if (!stopped) {
                queue.fail(
                        e instanceof ConnectException known
                                ? known
                                : new ConnectException("The reader failed: " + e, e));
            }
        }
    }

    /** Returns when the task stops, or to wait for Change Tracking to be turned on again. */
    private void read(SqlSession open) throws SQLException, InterruptedException {
        Catalog catalog = new Catalog(open);
        Database database = catalog.database();
        if (!database.tracked() && !database.readOnly() && untracked.lasts()) {
            if (tables != null) {
                tables.readers().forEach(TableReader::forgetHistory);
            }
            return;
        }
        List<String> problems = database.problems(config.readsSnapshots());
        if (!problems.isEmpty()) {
            throw new ConnectException(String.join(" ", problems));
        }
        untracked.reset();
        String recoveryFork = catalog.recoveryFork();
        if (tables == null) {
            tables = resume(database, catalog, recoveryFork);
        }
        tables.task().run().readsFrom(DatabaseIdentity.read(open, recoveryFork));
        Cycle cycle = new Cycle(open, database, recoveryFork, tables);
        while (!stopped) {
            queue.awaitRoom();
            long began = pace.nanos();
            boolean hurried = cycle.run();
            queue.release();
            Survey.take(tables, began, cycle.version());
            backoff.reset();
            missingObjects = 0;
            pace.pause(hurried ? 0 : config.getLong(SourceConfig.POLL_INTERVAL));
        }
    }

    private Tables resume(Database database, Catalog catalog, String recoveryFork) throws SQLException {
        if (recoveryFork.isEmpty()) {
            LOG.warn(
                    "This login can't read sys.database_recovery_status, so a restore of {} is noticed only while its version is still behind. After a restore, copy its tables again.",
                    database.name());
        }

        return Tables.resume(
                config,
                database.name(),
                PositionFormat.stored(offsets, database.name(), config.taskTables()),
                offsets,
                catalog.now("").map(Moment::timeMs).orElse(0L),
                queue,
                rowLimit,
                pace,
                metrics);
    }

    private long delayAfter(SQLException error) {
        if (stopped) {
            return 0;
        }
        metrics.streaming().connected(false);
        String cause = config.endpoint().describe(error);
        boolean metDdl = error instanceof CatalogChangedException || SqlErrors.isMissingObject(error);
        if (!SqlErrors.isTransient(error) && !(metDdl && ++missingObjects < MAX_MISSING_OBJECTS)) {
            throw new ConnectException("SQL Server refused the source: " + cause);
        }
        metrics.streaming().outage().failed(cause);
        return backoff.nextMs();
    }
}
