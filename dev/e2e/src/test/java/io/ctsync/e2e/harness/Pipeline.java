package io.ctsync.e2e.harness;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import io.ctsync.testkit.SqlServer;
import io.ctsync.testkit.TestDatabase;
import io.ctsync.testkit.UncheckedSqlException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;

/** A source database, a destination, and the two connectors between them. */
public final class Pipeline implements AutoCloseable {
    public static final String T = "id int PRIMARY KEY, v nvarchar(50)";

    public final TestDatabase from;
    public final TestDatabase to;
    public final Topics topics = new Topics();
    public final Source source;
    public final Sink sink;

    private final List<String> tables = new ArrayList<>();

    public Pipeline(Destination destination) {
        this(SqlServer.shared().createDatabase(), destination.createDatabase());
    }

    public Pipeline(TestDatabase from, TestDatabase to) {
        this.from = from;
        this.to = to;
        from.enableChangeTracking();
        // Verification is off, so that a test decides when it happens.
        source = new Source(from, topics).with("verification.interval.ms", 0);
        sink = new Sink(to, topics);
    }

    public static ConditionFactory patiently() {
        return await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(1))
                .atMost(Duration.ofSeconds(60));
    }

    /** A query for the integers 1 to count, in the column n. */
    public static String numbers(int count) {
        String digit = "(VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))";
        int digits = Integer.toString(count - 1).length();
        return "(SELECT 1"
                + IntStream.range(0, digits)
                        .mapToObj(i -> " + d" + i + ".d * " + (int) Math.pow(10, i))
                        .collect(joining())
                + " AS n FROM "
                + IntStream.range(0, digits)
                        .mapToObj(i -> digit + " AS d" + i + " (d)")
                        .collect(joining(" CROSS JOIN "))
                + ") AS numbers WHERE n <= " + count;
    }

    /** Creates a tracked table in dbo, and runs the statements. */
    public Pipeline track(String table, String columns, String... then) {
        String quoted = Destination.SQLSERVER.quote(table);
        from.execute(
                "CREATE TABLE dbo." + quoted + " (" + columns + ")",
                "ALTER TABLE dbo." + quoted + " ENABLE CHANGE_TRACKING");
        from.execute(then);
        tables.add(table);
        return this;
    }

    /** Creates a table in the destination's dbo before the sink does. */
    public void prepare(String table, String onSqlServer, String onPostgres) {
        Destination destination = Destination.of(to);
        if (destination == Destination.POSTGRES) {
            to.execute("CREATE SCHEMA IF NOT EXISTS dbo");
        }
        to.execute("CREATE TABLE dbo." + destination.quote(table) + " (" + destination.pick(onSqlServer, onPostgres)
                + ")");
    }

    public Pipeline published() {
        source.with("topic.layout", "publication");
        return this;
    }

    public void forget(String table) {
        tables.remove(table);
    }

    /** Runs the statements at the source, and delivers everything up to its version. */
    public void sync(String... first) {
        from.execute(first);
        source.catchUp(tables);
        sink.drain();
    }

    /** Like {@link #sync}, and goes on until every table is equal, since DDL draws no version to wait for. */
    public void mirror(String... first) {
        sync(first);
        until(() -> tables.forEach(table -> Tables.assertEqual(from, to, "dbo", table)));
    }

    public void until(Runnable assertion) {
        AtomicBoolean first = new AtomicBoolean(true);
        patiently()
                .ignoreException(UncheckedSqlException.class)
                .atMost(Duration.ofSeconds(20))
                .untilAsserted(() -> {
                    if (!first.getAndSet(false)) {
                        source.poll();
                        sink.drain();
                    }
                    assertion.run();
                });
    }

    public List<String> rows(String query) {
        return Tables.rows(to, query);
    }

    @Override
    public void close() {
        source.close();
        sink.close();
        from.close();
        to.close();
    }
}
