package io.ctsync.bench.rig;

import io.ctsync.testkit.JdbcUrl;
import io.ctsync.testkit.Project;
import io.ctsync.testkit.TestDatabase;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkTask;

/** Debezium's JDBC sink: its settings, and its task in a class loader of its own. */
public final class Debezium {
    static final Path FOLDER = Project.root().resolve("dev/bench/target/debezium/debezium-connector-jdbc");

    private static final String CONNECTOR = "io.debezium.connector.jdbc.JdbcSinkConnector";
    /** What a worker shares with its plugins, and the driver, so that both sinks use the same one. */
    private static final List<String> SHARED =
            List.of("org.apache.kafka.", "org.slf4j.", "com.fasterxml.jackson.", "org.postgresql.");

    private final ClassLoader loader;

    public Debezium() throws IOException {
        List<URL> jars = new ArrayList<>();
        try (Stream<Path> files = Files.list(FOLDER)) {
            for (Path jar :
                    files.filter(file -> file.toString().endsWith(".jar")).toList()) {
                jars.add(jar.toUri().toURL());
            }
        }
        loader = new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return SHARED.stream().anyMatch(name::startsWith)
                        ? Class.forName(name, false, Debezium.class.getClassLoader())
                        : super.findClass(name);
            }
        };
    }

    public SinkTask newTask() throws ReflectiveOperationException {
        return (SinkTask) loader.loadClass(CONNECTOR + "Task").getConstructor().newInstance();
    }

    /** What it needs to mirror a table. Without the reduction buffer, each switch between an upsert and a delete would end its batch. */
    public static Map<String, String> defaults(TestDatabase destination) {
        JdbcUrl url = destination.jdbcUrl();
        return new HashMap<>(Map.of(
                "connector.class",
                CONNECTOR,
                "connection.url",
                url.withoutCredentials().text(),
                "connection.username",
                url.user().orElseThrow(),
                "connection.password",
                url.password().orElseThrow(),
                "collection.name.format",
                "${source.schema}.${source.table}",
                "insert.mode",
                "upsert",
                "primary.key.mode",
                "record_key",
                "delete.enabled",
                "true",
                "use.reduction.buffer",
                "true",
                SinkRun.BATCH,
                "500"));
    }

    public static Map<String, String> best(TestDatabase destination, int batch) {
        Map<String, String> config = defaults(destination);
        config.putAll(Map.of(
                SinkRun.BATCH,
                Integer.toString(batch),
                "batch.size",
                Integer.toString(batch),
                "dialect.postgres.unnest.insert.enabled",
                "true"));
        return config;
    }
}
