package io.ctsync.e2e.worker;

import io.ctsync.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Runs one transaction after another in the background, until one fails or it is closed. */
final class Repeater implements AutoCloseable {
    /** Leaves the worker some of a small machine's processors. */
    private static final int PAUSE_MILLIS = 40;

    interface Work {
        void run(Connection connection) throws SQLException;
    }

    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
    private final Connection connection;
    private volatile Exception failure;

    Repeater(TestDatabase database, int isolation, Work work) throws SQLException {
        connection = database.connect();
        connection.setTransactionIsolation(isolation);
        connection.setAutoCommit(false);
        thread.scheduleWithFixedDelay(() -> runOrStop(work), 0, PAUSE_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void runOrStop(Work work) {
        try {
            work.run(connection);
            connection.commit();
        } catch (SQLException | RuntimeException e) {
            failure = e;
            thread.shutdown();
        }
    }

    void requireNoFailure() {
        if (failure != null) {
            throw new IllegalStateException("A background transaction failed", failure);
        }
    }

    /** Returns after the last commit. */
    @Override
    public void close() throws InterruptedException, SQLException {
        thread.shutdown();
        try (connection) {
            if (!thread.awaitTermination(1, TimeUnit.MINUTES)) {
                throw new IllegalStateException("A background transaction does not end");
            }
        }
        requireNoFailure();
    }
}
