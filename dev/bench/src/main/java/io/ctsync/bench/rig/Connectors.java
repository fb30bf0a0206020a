package io.ctsync.bench.rig;

import static org.awaitility.Awaitility.await;

import io.ctsync.testkit.TestDatabase;
import io.ctsync.testkit.stack.ConnectClient;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ConditionTimeoutException;

/** Connectors on the stack's worker, deleted on close. */
public final class Connectors implements AutoCloseable {
    private static final AtomicInteger COUNT = new AtomicInteger();
    private static final Duration STEP = Duration.ofSeconds(2);
    private static final int MOST_STEPS = 900;
    private static final int LAST_IDS = 50;
    private static final String UNDEFINED_TABLE = "42P01";

    private final ConnectClient connect;
    private final String prefix = "bench" + COUNT.incrementAndGet();
    private final List<String> names = new ArrayList<>();

    public Connectors(Lab lab) {
        connect = lab.stack().connect();
    }

    /** Starts the names of the topics of {@link #startSource}. */
    public String prefix() {
        return prefix;
    }

    /** In the table layout verification is off, since its scan and its pause would count as the time of the changes. */
    public void startSource(Map<String, String> config) {
        Map<String, String> overrides = new HashMap<>(Map.of("topic.prefix", prefix));
        if (!"publication".equals(config.get("topic.layout"))) {
            overrides.put("verification.interval.ms", "0");
        }
        start(config, overrides);
    }

    /** Returns when its tasks run. */
    public void start(Map<String, String> config, Map<String, String> overrides) {
        String name = prefix + "-" + names.size();
        Map<String, String> all = new HashMap<>(config);
        all.putAll(overrides);
        connect.create(name, all);
        names.add(name);
        connect.awaitRunning(name);
    }

    /** Waits until each table has the ids from 1 to rows. */
    public void awaitRows(TestDatabase destination, List<String> tables, int rows) throws SQLException {
        try (Connection connection = destination.connect();
                Statement statement = connection.createStatement()) {
            for (String table : tables) {
                // Counting takes processor time from the sink, so it waits for the last ids, which every partition
                // has some of. This form reads only the index's end, also of a table that has no statistics.
                int others = Math.min(rows, LAST_IDS) - 1;
                String lastIds = "SELECT id FROM " + table + " ORDER BY id DESC OFFSET " + others + " LIMIT 1";
                until(
                        Duration.ofMillis(20),
                        () -> number(statement, lastIds) == rows - others
                                && number(statement, "SELECT count(*) FROM " + table) == rows);
            }
        }
    }

    /** Gives up soon after a connector fails. */
    public void until(Duration interval, Callable<Boolean> condition) {
        for (int step = 0; step < MOST_STEPS; step++) {
            try {
                await().atMost(STEP)
                        .pollDelay(Duration.ZERO)
                        .pollInterval(interval)
                        .pollInSameThread()
                        .dontCatchUncaughtExceptions()
                        .until(condition);
                return;
            } catch (ConditionTimeoutException notYet) {
                names.forEach(name -> connect.status(name).failure().ifPresent(trace -> {
                    throw new IllegalStateException(name + " failed: " + trace);
                }));
            }
        }
        throw new IllegalStateException(
                "The rows did not arrive in " + STEP.multipliedBy(MOST_STEPS).toMinutes() + " minutes");
    }

    private static long number(Statement statement, String query) throws SQLException {
        try (ResultSet result = statement.executeQuery(query)) {
            return result.next() ? result.getLong(1) : -1;
        } catch (SQLException e) {
            if (UNDEFINED_TABLE.equals(e.getSQLState())) {
                return -1;
            }
            throw e;
        }
    }

    @Override
    public void close() {
        for (String name : names) {
            // Deleting alone returns while the tasks still run.
            connect.stop(name);
            connect.delete(name);
        }
    }
}
