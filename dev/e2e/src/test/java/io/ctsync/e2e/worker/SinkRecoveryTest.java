package io.ctsync.e2e.worker;

import static io.ctsync.e2e.harness.Pipeline.T;

import io.ctsync.common.config.SignalTopic;
import io.ctsync.e2e.harness.Destination;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds and self-repair, with a real broker and a real consumer, in exactly-once mode. */
class SinkRecoveryTest {
    private final Deployment d = new Deployment(Destination.SQLSERVER, Destination.POSTGRES);
    private final Admin admin =
            Admin.create(Map.of("bootstrap.servers", d.stack.endpoints().kafka()));

    @AfterEach
    void close() {
        admin.close();
        d.close();
    }

    private void start(String example) {
        for (String table : List.of("t", "u")) {
            d.from.execute(
                    "CREATE TABLE " + table + " (" + T + ")",
                    "ALTER TABLE " + table + " ENABLE CHANGE_TRACKING",
                    "INSERT " + table + " VALUES (1, 'a'), (2, 'b')");
        }
        String kafka = d.stack.endpoints().kafka();
        d.create(
                d.source,
                d.sourceConfig(example),
                Map.of(
                        SignalTopic.SERVERS,
                        kafka,
                        "topic.creation.default.partitions",
                        "1",
                        "topic.creation.default.cleanup.policy",
                        "delete"));
        d.create(d.sink, d.sinkConfig(), Map.of(SignalTopic.SERVERS, kafka, "repair.backoff.ms", "1000"));
        d.awaitEqual("t");
        d.awaitEqual("u");
    }

    private String topicOfT() throws Exception {
        return admin.listTopics().names().get().stream()
                .filter(name -> name.startsWith(d.prefix + ".") && (name.endsWith(".t") || name.endsWith(".all")))
                .findFirst()
                .orElseThrow();
    }

    /** Returns once Kafka has the change. */
    private void sendWhileTheSinkIsStopped(String statement) {
        d.connect.stop(d.sink);
        d.from.execute(statement);
        long version = (Long)
                d.from.query("SELECT CHANGE_TRACKING_CURRENT_VERSION()").get(0).get(0);
        d.patiently()
                .until(() -> d.connect.offsets(d.source).findValues("version").stream()
                        .allMatch(sent -> sent.asLong() >= version));
    }

    @Test
    void aHeldTableWaitsWhileAnotherGoesOnAndNothingIsTakenForLost() {
        start("source.json");
        d.to.execute("ALTER TABLE dbo.t ADD CONSTRAINT refusing CHECK (v <> 'bad')");
        d.from.execute("UPDATE t SET v = 'bad' WHERE id = 1");
        d.awaitRows("SELECT DISTINCT status FROM ctsync.ctsync_log WHERE status = 'HELD'", "HELD");
        d.from.execute("UPDATE u SET v = 'c'", "INSERT t VALUES (3, 'c')");
        d.awaitEqual("u");
        d.to.execute("ALTER TABLE dbo.t DROP CONSTRAINT refusing");
        d.awaitEqual("t");
        d.awaitRows("SELECT state FROM ctsync.ctsync_holds");
        d.awaitRows("SELECT detail FROM ctsync.ctsync_log WHERE status IN ('INCOMPLETE', 'MISMATCH')");
    }

    @ParameterizedTest
    @ValueSource(strings = {"source.json", "source-publication.json"})
    void recordsThatExpiredAndATopicThatWasDeletedAreMendedWithoutAHand(String example) throws Exception {
        start(example);
        sendWhileTheSinkIsStopped("DELETE t WHERE id = 1");
        admin.deleteRecords(Map.of(new TopicPartition(topicOfT(), 0), RecordsToDelete.beforeOffset(-1)))
                .all()
                .get();
        d.connect.resume(d.sink);
        d.from.execute("INSERT t VALUES (3, 'c')");
        d.awaitEqual("t");

        sendWhileTheSinkIsStopped("DELETE t WHERE id = 2");
        admin.deleteTopics(List.of(topicOfT())).all().get();
        // Connect creates a topic once per start of the source's task.
        d.connect.stop(d.source);
        d.connect.resume(d.source);
        d.from.execute("INSERT t VALUES (4, 'd')");
        d.connect.resume(d.sink);
        d.awaitEqual("t");
    }
}
