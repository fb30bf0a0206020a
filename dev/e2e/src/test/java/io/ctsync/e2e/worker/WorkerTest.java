package io.ctsync.e2e.worker;

import static io.ctsync.e2e.harness.Pipeline.T;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ctsync.common.config.FailureMode;
import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Samples;
import io.ctsync.testkit.stack.JsonHttp;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The packaged plugin in a real worker with a 256 MB heap, with real Kafka and a real registry. */
class WorkerTest {
    private static final String TRACK = "ALTER TABLE t ENABLE CHANGE_TRACKING";

    private Deployment d;

    @AfterEach
    void close() {
        d.close();
    }

    @Test
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    void aMillionRowsReplicateThroughAKilledWorkerAndThenChangeInOneVersion() throws IOException {
        d = new Deployment(Destination.SQLSERVER, Destination.SQLSERVER);
        d.from.execute(
                "CREATE TABLE t (" + T + ")",
                "INSERT t SELECT n, CONCAT(N'row ', n) FROM " + Pipeline.numbers(1_000_000),
                TRACK);
        d.start(Map.of());
        d.patiently()
                .until(() -> !d.to.query("SELECT 1 FROM t WHERE id = 50000").isEmpty());
        d.stack.killWorker();
        d.from.execute("DELETE t WHERE id = 1", "UPDATE t SET v = N'changed' WHERE id = 2");
        d.stack.startWorker();

        String totals =
                "SELECT COUNT_BIG(*), SUM(CAST(id AS bigint)), SUM(CASE WHEN v = CONCAT(N'row ', id) THEN 1 ELSE 0 END) FROM t";
        d.patiently()
                .atMost(Duration.ofMinutes(8))
                .until(() -> !d.to.query("SELECT 1 FROM t WHERE id = 1000000").isEmpty());
        d.awaitRows(totals, "999999|500000499999|999998");
        d.from.execute("UPDATE t SET v = N'all'");
        d.patiently()
                .until(() -> d.connect.offsets(d.source).findValues("change_key_1").stream()
                        .anyMatch(key -> key.asInt() > 100_000));
        d.connect.stop(d.source);
        assertThat(d.connect.offsets(d.source).findValues("change_key_1")).hasSize(1);
        d.from.execute("UPDATE t SET v = N'again' WHERE id IN (3, 999999)");
        d.connect.resume(d.source);
        d.patiently()
                .atMost(Duration.ofMinutes(5))
                .until(() -> !d.to.query("SELECT 1 FROM t WHERE id = 999999 AND v = N'again'")
                        .isEmpty());
        d.awaitRows("SELECT v, COUNT(*) FROM t GROUP BY v", "again|2", "all|999997");
        assertThat((Long) d.to.query("SELECT SUM(rows_updated) FROM ctsync.ctsync_log")
                        .get(0)
                        .get(0))
                .as("no row was sent twice")
                .isLessThan(1_000_010);
        assertThat(d.workerLog()).doesNotContain("java.lang.OutOfMemoryError");
    }

    @ParameterizedTest
    @EnumSource
    void everyTypeAndSchemaChangePassesTheRegistry(Destination destination) {
        d = new Deployment(Destination.SQLSERVER, destination);
        List<Samples.Type> types = Samples.common();
        d.from.execute(
                "CREATE TABLE t (id int PRIMARY KEY, n int, gone int, big int"
                        + IntStream.range(0, types.size())
                                .mapToObj(i -> ", c" + i + " " + types.get(i).declaration())
                                .collect(joining())
                        + ")",
                TRACK,
                "INSERT t VALUES (1, 1, 1, 1"
                        + types.stream()
                                .map(type -> ", " + type.cast(type.values().get(0)))
                                .collect(joining()) + ")",
                "INSERT t (id) VALUES (2), (3)");
        d.start(Map.of("postgres.inexact.handling.mode", "text"));
        d.awaitEqual("t");
        d.from.execute(
                "ALTER TABLE t ADD rank int NOT NULL DEFAULT 3",
                "ALTER TABLE t DROP COLUMN gone",
                "ALTER TABLE t ALTER COLUMN n bigint",
                "ALTER TABLE t ALTER COLUMN big decimal(20,0)",
                "EXEC sp_rename 'dbo.t.id', 'code', 'COLUMN'",
                "DELETE t WHERE code = 2");
        d.awaitEqual("t");

        JsonHttp registry = new JsonHttp(d.stack.endpoints().registry());
        List<String> subjects = new ArrayList<>();
        registry.send("GET", "/subjects", null).json().forEach(subject -> subjects.add(subject.asText()));
        String envelope = subjects.stream()
                .filter(subject -> subject.startsWith(d.prefix + ".") && subject.endsWith(".dbo.t-value"))
                .findFirst()
                .orElseThrow();
        assertThat(registry.send("GET", "/subjects/" + envelope + "/versions", null)
                        .json())
                .hasSizeGreaterThan(1);
    }

    @Test
    void anOffsetThatIsMarkedByHandIsAWayOutOfLostHistory() {
        d = new Deployment(Destination.SQLSERVER, Destination.SQLSERVER);
        d.from.execute("CREATE TABLE t (" + T + ")", TRACK, "INSERT t VALUES (1, 'a')");
        d.start(Map.of(FailureMode.KEY, "fail"));
        d.awaitEqual("t");
        assertThat(d.connect.offsets(d.source).findValuesAsText("topic"))
                .containsExactly(d.prefix + "." + d.from.name() + ".dbo.t");
        d.from.execute("TRUNCATE TABLE t", "INSERT t VALUES (2, 'b')");
        assertThat(d.connect.awaitFailure(d.source)).contains("history is lost");

        d.connect.stop(d.source);
        JsonNode offsets = d.connect.offsets(d.source);
        ((ObjectNode) offsets.findParent("copy")).put("copy", "AGAIN");
        d.connect.patchOffsets(d.source, offsets);
        d.connect.resume(d.source);
        d.awaitEqual("t");

        d.connect.stop(d.sink);
        d.to.execute("DELETE t");
        d.connect.deleteOffsets(d.sink);
        d.connect.resume(d.sink);
        d.awaitRows("SELECT v FROM t", "b");
    }

    @Test
    void aRefusedRowGoesToConnectsDeadLetterQueueAndALargeOneIsNamed() {
        d = new Deployment(Destination.SQLSERVER, Destination.POSTGRES);
        d.from.execute(
                "CREATE TABLE t (id int PRIMARY KEY, v nvarchar(max))",
                TRACK,
                "INSERT t VALUES (1, 'a'), (2, 'bad'), (3, 'c')");
        d.to.execute(
                "CREATE SCHEMA dbo",
                "CREATE TABLE dbo.t (id int PRIMARY KEY, v text CONSTRAINT no_bad CHECK (v <> 'bad'))");
        String queue = d.prefix + "-dead";
        d.create(d.source, d.sourceConfig(), Map.of(FailureMode.KEY, "fail"));
        d.create(
                d.sink,
                d.sinkConfig(),
                Map.of(
                        "errors.tolerance",
                        "all",
                        "errors.deadletterqueue.topic.name",
                        queue,
                        "errors.deadletterqueue.topic.replication.factor",
                        "1",
                        "errors.deadletterqueue.context.headers.enable",
                        "true"));
        d.awaitRows("SELECT id FROM dbo.t", "1", "3");
        List<String> reasons = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(
                Map.of("bootstrap.servers", d.stack.endpoints().kafka(), "auto.offset.reset", "earliest"),
                new StringDeserializer(),
                new StringDeserializer())) {
            consumer.assign(List.of(new TopicPartition(queue, 0)));
            d.patiently().until(() -> {
                consumer.poll(Duration.ofMillis(100))
                        .forEach(letter -> reasons.add(new String(
                                letter.headers()
                                        .lastHeader("__connect.errors.exception.message")
                                        .value(),
                                StandardCharsets.UTF_8)));
                return !reasons.isEmpty();
            });
        }
        assertThat(reasons).singleElement().asString().contains("dbo.t", "no_bad");

        d.from.execute("INSERT t VALUES (4, REPLICATE(CAST(N'x' AS nvarchar(max)), 1500000))");
        assertThat(d.connect.awaitFailure(d.source)).contains("dbo.t at key (id=4)", "max.request.size");
    }

    @Test
    void noPasswordReachesAnAnswerOrTheLog() throws IOException {
        d = new Deployment(Destination.SQLSERVER, Destination.POSTGRES);
        d.from.execute("CREATE TABLE t (" + T + ")", TRACK, "INSERT t VALUES (1, 'a')");
        Map<String, String> wrong = d.sourceConfig();
        wrong.put("connection.url", d.from.url("nobody", "Wr0ng-Horse"));
        assertThat(d.connect.validate(wrong))
                .containsOnlyKeys("connection.url")
                .asString()
                .contains("refused the login")
                .doesNotContain("Wr0ng-Horse");
        d.start(Map.of());
        d.awaitEqual("t");

        assertThat(d.workerLog())
                .contains("Copying " + d.from.name() + ".dbo.t")
                .doesNotContain(
                        "Wr0ng-Horse",
                        d.from.jdbcUrl().password().orElseThrow(),
                        d.to.jdbcUrl().password().orElseThrow());
    }

    @Test
    void jsonConverterWorksToo() {
        d = new Deployment(Destination.SQLSERVER, Destination.SQLSERVER);
        List<Samples.Type> types = Samples.EVERYDAY;
        d.from.execute(
                "CREATE TABLE t (id int PRIMARY KEY"
                        + IntStream.range(0, types.size())
                                .mapToObj(i -> ", c" + i + " " + types.get(i).declaration())
                                .collect(joining())
                        + ")",
                TRACK,
                "INSERT t VALUES (1"
                        + types.stream()
                                .map(type -> ", " + type.cast(type.values().get(1)))
                                .collect(joining()) + ")",
                "INSERT t (id) VALUES (2), (3)");
        String json = "org.apache.kafka.connect.json.JsonConverter";
        d.start(Map.of("key.converter", json, "value.converter", json));
        d.awaitEqual("t");
        d.from.execute("DELETE t WHERE id = 2");

        d.awaitEqual("t");
    }
}
