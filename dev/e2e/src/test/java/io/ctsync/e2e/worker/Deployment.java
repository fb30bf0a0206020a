package io.ctsync.e2e.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.testkit.Project;
import io.ctsync.testkit.TestDatabase;
import io.ctsync.testkit.UncheckedSqlException;
import io.ctsync.testkit.stack.ConnectClient;
import io.ctsync.testkit.stack.Stack;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ConditionFactory;

/** One test's connectors and databases on the stack that all worker tests share. */
final class Deployment implements AutoCloseable {
    private static final AtomicInteger COUNT = new AtomicInteger();
    private static Stack shared;

    final Stack stack = stack();
    final ConnectClient connect = stack.connect();
    final String prefix = "test" + COUNT.incrementAndGet();
    final String source = prefix + "-source";
    final String sink = prefix + "-sink";
    final TestDatabase from;
    final TestDatabase to;

    private final List<String> connectors = new ArrayList<>();
    private final List<TestDatabase> furtherDestinations = new ArrayList<>();

    Deployment(Destination origin, Destination destination) {
        from = origin.createDatabase(stack);
        to = destination.createDatabase(stack);
        if (origin == Destination.SQLSERVER) {
            from.enableChangeTracking();
        }
    }

    static synchronized Stack stack() {
        if (shared == null) {
            shared = Stack.start(
                    Project.root().resolve("dev/e2e/target/stack"),
                    Stack.Options.defaults().withDebezium().recordingStatements());
            Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
        }
        return shared;
    }

    /** A database for a second sink. */
    TestDatabase addDestination(Destination destination) {
        TestDatabase database = destination.createDatabase(stack);
        furtherDestinations.add(database);
        return database;
    }

    Map<String, String> sourceConfig() {
        return sourceConfig("source.json");
    }

    /** A shipped example, pointed at this test's database. */
    Map<String, String> sourceConfig(String file) {
        Map<String, String> config = example(file, from);
        config.put("topic.prefix", prefix);
        return config;
    }

    Map<String, String> sinkConfig() {
        return sinkConfig(to);
    }

    Map<String, String> sinkConfig(TestDatabase database) {
        Map<String, String> config =
                example(database.jdbcUrl().isPostgres() ? "sink-postgres.json" : "sink-sqlserver.json", database);
        config.put("topics.regex", prefix + "\\..*");
        return config;
    }

    void create(String name, Map<String, String> config, Map<String, String> overrides) {
        config.putAll(overrides);
        connect.create(name, config);
        connectors.add(name);
    }

    void start(Map<String, String> forBoth) {
        create(source, sourceConfig(), forBoth);
        create(sink, sinkConfig(), forBoth);
    }

    /** Gives up at once if a connector fails. */
    ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(250))
                .ignoreException(UncheckedSqlException.class)
                .failFast(() -> connectors.forEach(
                        name -> assertThat(connect.status(name).failure()).isEmpty()));
    }

    void awaitEqual(String table) {
        patiently().untilAsserted(() -> Tables.assertEqual(from, to, "dbo", table));
    }

    void awaitRows(String query, String... rows) {
        patiently().untilAsserted(() -> assertThat(Tables.rows(to, query)).containsExactly(rows));
    }

    String workerLog() throws IOException {
        return Files.readString(stack.workerLog());
    }

    @Override
    public void close() {
        connectors.forEach(connect::delete);
        // Debezium's replication slot may keep its database in use; the server is thrown away anyway.
        if (!from.jdbcUrl().isPostgres()) {
            from.close();
        }
        to.close();
        furtherDestinations.forEach(TestDatabase::close);
    }

    private Map<String, String> example(String file, TestDatabase database) {
        try {
            Map<String, String> config = new HashMap<>();
            new ObjectMapper()
                    .readTree(Project.root()
                            .resolve("config-examples")
                            .resolve(file)
                            .toFile())
                    .get("config")
                    .properties()
                    .forEach(option ->
                            config.put(option.getKey(), option.getValue().asText()));
            config.keySet().removeAll(Set.of("connection.user", "connection.password"));
            config.put("connection.url", database.url());
            config.replaceAll((key, value) ->
                    key.endsWith(".schema.registry.url") ? stack.endpoints().registry() : value);
            return config;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
