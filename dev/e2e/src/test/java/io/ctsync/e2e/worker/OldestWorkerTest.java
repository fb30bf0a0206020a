package io.ctsync.e2e.worker;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.testkit.stack.ConnectClient;
import io.ctsync.testkit.stack.JsonHttp;
import io.ctsync.testkit.stack.OldestWorker;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;

/** The zip, unpacked outside the checkout, on Connect 3.6 in exactly-once mode. */
class OldestWorkerTest {
    @Test
    void bothLayoutsReplicateOnceTheConverterIsOneThatLosesNothing() {
        try (Deployment mirror = new Deployment(Destination.SQLSERVER, Destination.SQLSERVER);
                Deployment publication = new Deployment(Destination.SQLSERVER, Destination.POSTGRES);
                OldestWorker worker = new OldestWorker(mirror.stack)) {
            assertThat(new JsonHttp(worker.url())
                            .send("GET", "/", null)
                            .json()
                            .path("version")
                            .asText())
                    .startsWith("3.6.");
            List<Deployment> both = List.of(mirror, publication);
            both.forEach(d -> d.from.execute(
                    "CREATE TABLE t (" + T + ")",
                    "ALTER TABLE t ENABLE CHANGE_TRACKING",
                    "INSERT t VALUES (1, 'a'), (2, 'b')"));
            Map<String, Map<String, String>> connectors = Map.of(
                    mirror.source, mirror.sourceConfig(),
                    mirror.sink, mirror.sinkConfig(),
                    publication.source, publication.sourceConfig("source-publication.json"),
                    publication.sink, publication.sinkConfig());
            ConnectClient connect = new ConnectClient(worker.url());
            refusesAnotherVendorsConverter(connect, "refused-source", mirror.sourceConfig());
            refusesAnotherVendorsConverter(connect, "refused-sink", mirror.sinkConfig());
            connectors.forEach(connect::create);
            connectors.keySet().forEach(connect::awaitRunning);
            ConditionFactory patiently = mirror.patiently()
                    .failFast(() -> connectors
                            .keySet()
                            .forEach(name ->
                                    assertThat(connect.status(name).failure()).isEmpty()));
            Runnable awaitEqual = () ->
                    both.forEach(d -> patiently.untilAsserted(() -> Tables.assertEqual(d.from, d.to, "dbo", "t")));
            awaitEqual.run();

            both.forEach(d -> d.from.execute(
                    "DELETE t WHERE id = 1", "UPDATE t SET v = 'x' WHERE id = 2", "INSERT t VALUES (3, 'c')"));
            awaitEqual.run();
            assertThat(Tables.rows(mirror.to, "SELECT stamps FROM ctsync.ctsync_offsets"))
                    .as("the sink can ask this worker's brokers about its topics")
                    .allMatch(stamps -> stamps.contains("\"partitions\":3"));
        }
    }

    /** The worker's default for keys is Kafka's own converter, which passes. */
    private static void refusesAnotherVendorsConverter(ConnectClient connect, String name, Map<String, String> config) {
        config.keySet().removeIf(key -> key.contains(".converter"));
        config.put("name", name);
        assertThat(connect.validate(config)).containsOnlyKeys("value.converter");
        assertThat(connect.validate(config).get("value.converter"))
                .singleElement()
                .asString()
                .contains("OtherVendorsConverter", "Use io.ctsync.avro.AvroConverter");
    }
}
