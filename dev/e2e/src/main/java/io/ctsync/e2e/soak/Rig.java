package io.ctsync.e2e.soak;

import static org.awaitility.Awaitility.await;

import io.ctsync.e2e.demo.DemoTable;
import io.ctsync.e2e.demo.Layout;
import io.ctsync.e2e.demo.Mirror;
import io.ctsync.e2e.demo.Workload;
import io.ctsync.testkit.TcpProxy;
import io.ctsync.testkit.TestDatabase;
import io.ctsync.testkit.process.Resources;
import io.ctsync.testkit.stack.Service;
import io.ctsync.testkit.stack.Stack;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What the soak runs on: two workers, one source database under load, and a pipeline from it for each layout. */
final class Rig {
    static final int SESSION_TIMEOUT_SECONDS = 6;
    static final int BROKER_SESSION_SECONDS = 9;
    static final String SOURCE_USER = "soak_source";
    private static final String SOURCE_PASSWORD = "Only-f0r-the-soak";

    private static final String SIGNALS = "signal.kafka.bootstrap.servers";
    private static final Duration WRITE_PAUSE = Duration.ofMillis(150);
    /** The emulator holds the sync log in memory. It is read after each fault, well within this time. */
    private static final Duration LOG_RETENTION = Duration.ofMinutes(20);

    private static final Stack.Options OPTIONS = Stack.Options.defaults()
            .withWorkerProperties(Map.of(
                    "session.timeout.ms", Integer.toString(SESSION_TIMEOUT_SECONDS * 1000),
                    "consumer.session.timeout.ms", Integer.toString(SESSION_TIMEOUT_SECONDS * 1000)))
            // A lone broker that starts before the controller has fenced it can skip
            // a transaction's markers, which leaves
            // that open for good. So the controller lives on, and a killed broker
            // stays down until its session has expired.
            .withBrokerProperties(Map.of(
                    "process.roles",
                    "broker",
                    "broker.session.timeout.ms",
                    Integer.toString(BROKER_SESSION_SECONDS * 1000)));

    final Stack stack;
    final TestDatabase source;
    final Workload workload;
    final Link sourceLink;
    final Link sqlServerLink;
    final Link postgresLink;
    final List<Replica> replicas = new ArrayList<>();
    /** Each connector's current settings, by its name. */
    final Map<String, Map<String, String>> connectors = new LinkedHashMap<>();

    Rig(Resources resources, Path logs, long seed) {
        Stack started = Stack.start(logs, OPTIONS);
        stack = resources.open(() -> started);
        started.addWorker();
        sourceLink = link(resources, started.sqlServer().url());
        sqlServerLink = link(resources, started.sqlServer().url());
        postgresLink = link(resources, started.postgres().url());
        TestDatabase database = started.sqlServer().createDatabase();
        database.enableChangeTracking();
        // The emulator holds the history in memory too.
        database.execute("ALTER DATABASE " + database.name() + " SET CHANGE_TRACKING (CHANGE_RETENTION = 30 MINUTES)");
        source = database;
        workload = resources.open(() -> new Workload(database, seed));
        database.execute(
                "CREATE LOGIN " + SOURCE_USER + " WITH PASSWORD = '" + SOURCE_PASSWORD + "'",
                "CREATE USER " + SOURCE_USER + " FOR LOGIN " + SOURCE_USER);

        DemoTable.ALL.forEach(table ->
                database.execute("GRANT SELECT, VIEW CHANGE TRACKING ON dbo." + table.name() + " TO " + SOURCE_USER));
        workload.start(WRITE_PAUSE);
    }

    private static Link link(Resources resources, String serverUrl) {
        return new Link(resources.open(() -> new TcpProxy(serverUrl)));
    }

    static String prefix(Layout layout) {
        return layout.name().toLowerCase(Locale.ROOT);
    }

    /** Registers a source and a sink of each kind. */
    void addPipeline(Layout layout, boolean copyWhenNeeded) {
        String prefix = prefix(layout);
        Map<String, String> config =
                layout.sourceConfig(sourceLink.to(source), stack.endpoints().registry());
        config.put("topic.prefix", prefix);
        config.put("connection.user", SOURCE_USER);
        config.put("connection.password", SOURCE_PASSWORD);
        config.put("verification.interval.ms", "15000");
        config.put(SIGNALS, stack.endpoints().kafka());
        if (layout == Layout.TABLE) {
            // Kafka deletes no records on request from a topic that is only compacted.
            config.put("topic.creation.default.cleanup.policy", "compact,delete");
        }
        if (copyWhenNeeded) {
            config.put("snapshot.mode", "when_needed");
        }
        configure(prefix + "-source", config);
        addSink(layout, "sqlserver", stack.sqlServer().createDatabase(), sqlServerLink);
        addSink(layout, "postgres", stack.postgres().createDatabase(), postgresLink);
    }

    private void addSink(Layout layout, String kind, TestDatabase database, Link link) {
        Mirror mirror = new Mirror(database);
        Map<String, String> config =
                mirror.sinkConfig(link.to(database), stack.endpoints().registry());
        config.put("topics.regex", prefix(layout) + "\\..*");
        config.put(SIGNALS, stack.endpoints().kafka());
        config.put("verification.repair", "true");
        config.put("repair.backoff.ms", "10000");
        config.put("log.retention.ms", Long.toString(LOG_RETENTION.toMillis()));
        configure(prefix(layout) + "-sink-" + kind, config);
        replicas.add(new Replica(layout, mirror));
    }

    /** Creates the connector or changes it. */
    void configure(String name, Map<String, String> config) {
        await("the configuration of " + name)
                .atMost(Referee.PATIENCE)
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .ignoreExceptionsMatching(Rig::mayPass)
                .untilAsserted(() -> stack.connect().update(name, config));
        connectors.put(name, config);
    }

    /** After a fault the cluster may have no leader, and on a busy machine validation's login may time out. */
    private static boolean mayPass(Throwable refusal) {
        String message = String.valueOf(refusal.getMessage());
        return !message.contains(" gave 400") || message.contains("timed out");
    }

    /** Throws if the writes have failed, or if a program has ended by itself, as one does when out of memory. */
    void requireRunning() {
        workload.changes();
        stack.broker().requireAlive();
        stack.workers().forEach(Service::requireAlive);
    }
}
