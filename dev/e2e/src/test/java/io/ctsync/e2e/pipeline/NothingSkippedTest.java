package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static io.ctsync.e2e.harness.Pipeline.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Tables;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What gets in a publication's way either ends the task or is passed over, and costs no record. */
class NothingSkippedTest {
    private final Pipeline p = new Pipeline(Destination.POSTGRES).published().track("t", T, "INSERT t VALUES (1, 'a')");

    @AfterEach
    void close() {
        p.close();
    }

    @Test
    void aLastingErrorWhoseTextDiffersEachTimeEndsTheTask() {
        p.sink.with("window.buffer.bytes", 200_000).with("batch.size", 1000);
        p.source.start();
        p.mirror();
        p.sink.with("auto.create", false).close();
        p.track("large", T, "INSERT large SELECT n, 'v' FROM " + numbers(4000));
        p.source.catchUp("t", "large");

        assertThatThrownBy(this::deliverInPolls)
                .hasMessageContainingAll("dbo.large doesn't exist", "auto.create is off");
        p.sink.with("auto.create", true);
        p.mirror();
    }

    @Test
    void soDoesOneFromTheServer() {
        p.sink.with("batch.size", 1000);
        p.source.start();
        p.mirror();
        p.to.execute(
                "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE insufficient_privilege USING MESSAGE = 'The connection is closed to ' || gen_random_uuid(); END $$",
                "CREATE TRIGGER refuse BEFORE INSERT ON dbo.t EXECUTE FUNCTION refuse()");
        p.from.execute("INSERT t SELECT n + 1, 'v' FROM " + numbers(4000));
        p.source.catchUp("t");

        assertThatThrownBy(this::deliverInPolls)
                .hasMessageContainingAll("The destination refused the sink", "is closed to");
        p.to.execute("DROP TRIGGER refuse ON dbo.t");
        p.mirror();
    }

    @ParameterizedTest
    @ValueSource(strings = {"empty", "text", "tombstone"})
    void aStrayRecordMovesNoOffsetPastAWindowThatIsNotApplied(String kind) {
        p.source.start();
        p.mirror();
        p.sink.close();
        TopicPartition topic = p.topics.partitions().get(0);
        p.from.execute("INSERT t SELECT n + 1, 'v' FROM " + numbers(50));
        p.source.catchUp("t");
        List<SinkRecord> sent = p.sink.fetch(List.of(topic), Integer.MAX_VALUE);
        long first = sent.get(0).kafkaOffset();
        // Every record after the stray one lies one offset further on.
        List<SinkRecord> log = new ArrayList<>();
        for (SinkRecord record : sent) {
            if (log.size() == 20) {
                log.add(new SinkRecord(
                        topic.topic(),
                        0,
                        null,
                        kind.equals("tombstone") ? "key" : null,
                        null,
                        kind.equals("text") ? "hello" : null,
                        first + 20));
            }
            log.add(new SinkRecord(
                    topic.topic(),
                    0,
                    record.keySchema(),
                    record.key(),
                    record.valueSchema(),
                    record.value(),
                    first + log.size()));
        }

        p.sink.put(log.subList(0, 30));
        assertThat(p.rows("SELECT next_offset FROM ctsync.ctsync_offsets")).containsExactly(Long.toString(first));
        p.sink.put(log.subList(30, log.size()));

        Tables.assertEqual(p.from, p.to, "dbo", "t");
    }

    @Test
    void aRecordOfThePublicationThatCannotBeReadStopsTheSinkWithItsCause() {
        p.source.start();
        p.mirror();
        p.sink.transformedBy(record -> record.valueSchema().name().endsWith("Envelope")
                ? record.newRecord(record.topic(), 0, null, null, null, "text", null)
                : record);

        assertThatThrownBy(() -> p.sync("INSERT t VALUES (2, 'b')")).hasMessageContaining("has no struct schema");
        p.sink.transformedBy(record -> record);
        p.mirror();
    }

    private void deliverInPolls() {
        Pipeline.patiently().until(() -> p.sink.deliver(500));
    }
}
