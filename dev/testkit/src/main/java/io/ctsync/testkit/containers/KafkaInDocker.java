package io.ctsync.testkit.containers;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Properties;
import org.testcontainers.kafka.KafkaContainer;
import org.testcontainers.utility.DockerImageName;

/** Apache's Kafka image in place of the stack's own broker, with the same settings. */
public final class KafkaInDocker {
    private static final String SETTINGS = "/io/ctsync/testkit/stack/broker.properties";
    private static final int CLIENT_PORT = 9092;

    private KafkaInDocker() {}

    /** Returns when the broker is ready at the address, which is a loopback address with a free port. */
    public static AutoCloseable start(String address) {
        KafkaContainer container = new KafkaContainer(
                DockerImageName.parse(Containers.image("kafka.image")).asCompatibleSubstituteFor("apache/kafka"));
        Properties settings = settings();
        for (String key : settings.stringPropertyNames()) {
            // Testcontainers sets up the listeners.
            if (!key.contains("listener")) {
                container.addEnv("KAFKA_" + key.toUpperCase(Locale.ROOT).replace('.', '_'), settings.getProperty(key));
            }
        }
        container.setPortBindings(List.of(address + ":" + CLIENT_PORT));
        container.start();
        return container;
    }

    private static Properties settings() {
        try (InputStream in = Objects.requireNonNull(KafkaInDocker.class.getResourceAsStream(SETTINGS))) {
            Properties settings = new Properties();
            settings.load(in);
            return settings;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
