package io.ctsync.sink.recovery;

import io.ctsync.common.jdbc.SqlErrors;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.state.CopyNeeds;
import io.ctsync.sink.state.Replica;
import io.ctsync.sink.state.ReplicaStore;
import io.ctsync.sink.state.StateTables;
import io.ctsync.sink.state.SyncLog;
import io.ctsync.sink.state.UnitOfWork;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices a table that was emptied behind the sink's back, by counting its first rows now and then. */
public final class RowCountWatch {
    private static final Logger LOG = LoggerFactory.getLogger(RowCountWatch.class);
    private static final int TABLES_PER_ROUND = 10;
    private static final int ROWS_TO_COUNT = 1000;

    /** The count that is kept must outweigh what the sink deletes until the next one, or that would explain any loss. */
    private static final int ROWS_TO_REMEMBER = 100_000;

    private static final int ROWS_PER_DELETE = 8;

    /** How often a count is renewed. It also allows for a long transaction, whose log entries bear the time of its start. */
    private static final long HOUR_MS = Duration.ofHours(1).toMillis();

    private final Dialect dialect;
    private final UnitOfWork work;
    private final StateTables state;
    private final CopyNeeds needs;
    private final SyncLog log;
    private final long logRetentionMs;
    private final Deque<Replica> queue = new ArrayDeque<>();

    public RowCountWatch(SinkConfig config, UnitOfWork work, StateTables state, CopyNeeds needs, SyncLog log) {
        this.dialect = work.dialect();
        this.work = work;
        this.state = state;
        this.needs = needs;
        this.log = log;
        this.logRetentionMs = config.getLong(SinkConfig.LOG_RETENTION);
    }

    /** Counts the next few tables. */
    public void run(long nowMs) throws SQLException {
        if (queue.isEmpty()) {
            work.run(() -> queue.addAll(needs.stillReplicated(state.replicas().all().stream()
                    .filter(replica -> replica.isMirror() && replica.isWhole())
                    .toList())));
        }
        for (int i = 0; i < TABLES_PER_ROUND && !queue.isEmpty(); i++) {
            Replica replica = queue.remove();
            try {
                work.run(() -> count(replica, nowMs));
            } catch (SQLException e) {
                if (SqlErrors.isTransient(e)) {
                    throw e;
                }
                // The next write to the table meets the same error, and reports it.
                LOG.debug("Can't count the rows of {}", replica.table(), e);
                work.rollback();
            }
        }
    }

    private void count(Replica replica, long nowMs) throws SQLException {
        ReplicaStore.Count last = state.replicas().count(replica.source());
        long rows = dialect.countRows(replica.table(), ROWS_TO_COUNT);
        long ageMs = nowMs - last.timeMs();
        if (rows * 2 >= Math.min(last.rows(), ROWS_TO_COUNT)
                && (rows == 0 || rows < last.rows() * 2)
                && (ageMs < HOUR_MS || rows == 0)) {
            return;
        }
        // Under this lock no task is writing the table, so its rows and the log agree.
        boolean isAlone = state.copies().lock(replica.table()).hasOnly(replica.feed());
        if (!isAlone || !replica.equals(state.replicas().read(replica.source()))) {
            return;
        }
        boolean isLogged = ageMs + HOUR_MS < logRetentionMs;
        OptionalLong deleted = log.rowsDeleted(replica.table(), isLogged ? ageMs + HOUR_MS : HOUR_MS);
        long enough = Math.min(Integer.MAX_VALUE, ROWS_TO_REMEMBER + ROWS_PER_DELETE * deleted.orElse(0));
        rows = dialect.countRows(replica.table(), (int) Math.max(enough, last.rows()));
        if (isLogged && deleted.isPresent() && (rows + deleted.getAsLong()) * 2 < last.rows()) {
            needs.mark(replica.feed(), replica.generation(), "It has lost rows that the sink didn't delete.");
        }
        state.replicas().counted(replica, new ReplicaStore.Count(Math.min(rows, enough), nowMs));
    }
}
