package io.ctsync.e2e.demo;

import io.ctsync.testkit.TestDatabase;
import io.ctsync.testkit.UncheckedSqlException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Fills the source's tables, then changes them in small transactions, in the background, until it is closed. */
public final class Workload implements AutoCloseable {
    private static final int MOST_CHANGES_PER_TRANSACTION = 8;

    private final TestDatabase source;
    private final Random random;
    private final List<RandomChanges> tables;
    private final Connection connection;
    private final ScheduledExecutorService writer = Executors.newSingleThreadScheduledExecutor();
    private final AtomicInteger changes = new AtomicInteger();
    private volatile @Nullable RuntimeException failure;
    private boolean held;

    public Workload(TestDatabase source, long seed) {
        this.source = source;
        Random seeded = new Random(seed);
        random = seeded;
        tables = DemoTable.ALL.stream()
                .map(table -> new RandomChanges(table, seeded))
                .toList();
        DemoTable.ALL.forEach(table -> source.execute(table.createStatements()));
        tables.forEach(table -> source.execute(table.initialRows()));
        connection = source.connect();
    }

    /** @param pause between two transactions */
    public void start(Duration pause) {
        writer.scheduleWithFixedDelay(this::writeOrStop, 0, pause.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** The rows changed so far; throws if writing has failed. */
    public int changes() {
        if (failure != null) {
            throw failure;
        }
        return changes.get();
    }

    /** The source's current Change Tracking version. */
    public long version() {
        return ((Number) source.query("SELECT CHANGE_TRACKING_CURRENT_VERSION()")
                        .get(0)
                        .get(0))
                .longValue();
    }

    /** Returns after the last commit; nothing is written until {@link #resume}. */
    public synchronized void hold() {
        held = true;
    }

    public synchronized void resume() {
        held = false;
    }

    /** Between two transactions. */
    public synchronized void truncate(DemoTable table) {
        source.execute(tables.get(DemoTable.ALL.indexOf(table)).truncation());
    }

    private synchronized void writeOrStop() {
        if (held) {
            return;
        }
        try {
            writeTransaction();
        } catch (RuntimeException e) {
            failure = e;
            writer.shutdown();
        }
    }

    private void writeTransaction() {
        int count = 1 + random.nextInt(MOST_CHANGES_PER_TRANSACTION);
        String sql = "";
        try (Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            for (int i = 0; i < count; i++) {
                sql = tables.get(random.nextInt(tables.size())).next();
                if (statement.executeUpdate(sql) != 1) {
                    throw new IllegalStateException("This did not change exactly one row: " + sql);
                }
            }
            connection.commit();
        } catch (SQLException e) {
            throw new UncheckedSqlException(sql, e);
        }
        changes.addAndGet(count);
    }

    /** Returns after the last commit. */
    @Override
    public void close() throws InterruptedException, SQLException {
        writer.shutdown();
        try (connection) {
            if (!writer.awaitTermination(1, TimeUnit.MINUTES)) {
                throw new IllegalStateException("A transaction at the source does not end");
            }
        }
    }
}
