package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static io.ctsync.e2e.harness.Pipeline.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Sink;
import io.ctsync.e2e.harness.Topics;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Which rows a complete copy deletes, and when. */
class SweepTest {
    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    /** Row 1 is at both ends, with a note of the destination's own, and row 99 only at the destination. */
    private void fillBothEnds(Layout layout, Destination destination) {
        p = layout.pipeline(destination).track("t", T, "INSERT t SELECT n, 'new' FROM " + numbers(20));
        p.prepare("t", T + ", note int", "id int PRIMARY KEY, v text, note int");
        p.to.execute("INSERT INTO dbo.t VALUES (1, 'old', 7), (99, 'extra', 7)");
        p.sink.with("delete.extra.rows", true);
    }

    @ParameterizedTest
    @MethodSource("io.ctsync.e2e.harness.Layout#everywhere")
    void aFirstCopyDeletesTheRowsThatOnlyTheDestinationHas(Layout layout, Destination destination) {
        fillBothEnds(layout, destination);
        p.source.start();
        p.mirror();
        assertThat(noted()).containsExactly("1");
        assertThat(p.rows("SELECT table_name FROM INFORMATION_SCHEMA.TABLES WHERE table_name LIKE 'ctsync_seen%'"))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "TABLE, delete.extra.rows, false",
        "PUBLICATION, delete.extra.rows, false",
        "TABLE, delete.enabled, false",
        "TABLE, topics.regex, .*\\.t",
        "TABLE, topics.regex, p\\.control"
    })
    void theyStayWhereTheSinkIsNoMirror(Layout layout, String option, String value) {
        fillBothEnds(layout, Destination.POSTGRES);
        p.sink.with(option, value);
        p.source.start();
        p.sync();
        assertThat(noted()).containsExactly("1", "99");
    }

    @ParameterizedTest
    @EnumSource
    void aTableThatSeveralSourcesFeedIsNeverSwept(Layout layout) {
        p = layout.pipeline(Destination.POSTGRES)
                .track("a", T, "INSERT a VALUES (1, 'a')")
                .track("b", T, "INSERT b VALUES (2, 'b')");
        p.sink.with("table.name.format", "dbo.t").with("shared.table.list", "dbo.t");
        p.source.start();
        p.sync();
        p.source.markForCopy("a").start();
        p.sync();
        assertThat(p.topics.transcript("a")).hasSize(2);
        assertThat(p.rows("SELECT id FROM dbo.t")).containsExactly("1", "2");
    }

    @Test
    void rowsWithoutAVersionAreNeverSwept() {
        p = new Pipeline(Destination.POSTGRES).track("t", T);
        p.source.start().catchUp("t");
        p.from.execute("INSERT t VALUES (1, 'a')");
        p.source.catchUp("t");
        p.sink.transformedBy(record -> isData(record)
                ? record.newRecord(
                        record.topic(),
                        record.kafkaPartition(),
                        record.keySchema(),
                        record.key(),
                        record.valueSchema().field("after").schema(),
                        ((Struct) record.value()).get("after"),
                        record.timestamp())
                : record);
        p.sink.drain(partitions(false));
        p.sink.drain();
        assertThat(p.rows("SELECT id FROM dbo.t")).containsExactly("1");
    }

    @ParameterizedTest
    @EnumSource
    void theSweepWaitsForEveryPartitionAndOutlastsItsTask(Destination destination) {
        fillBothEnds(Layout.TABLE, destination);
        p.source.start().catchUp("t");
        p.sink.drain(partitions(true));
        p.sink.close();
        try (Sink other = new Sink(p.to, p.topics)) {
            for (TopicPartition partition : partitions(false)) {
                assertThat(noted()).containsExactly("1", "99");
                other.drain(List.of(partition));
            }
        }
        assertThat(noted()).containsExactly("1");
    }

    @ParameterizedTest
    @EnumSource
    void aPartitionThatIsBehindBringsNoVanishedRowBack(Destination destination) {
        p = new Pipeline(destination).track("t", T, "INSERT t SELECT n, 'v' FROM " + numbers(20));
        p.source.with("snapshot.mode", "when_needed").start().catchUp("t");
        p.sink.drain(partitions(false).subList(0, 1));
        p.from.execute("TRUNCATE TABLE t");
        p.source.pollUntil(() -> p.topics.all().stream()
                        .filter(record -> Topics.isControl(record.value(), "copy_finished"))
                        .count()
                == 2);
        p.sink.drain(partitions(true));
        assertThat(p.rows("SELECT id FROM dbo.t")).isEmpty();
        p.sink.drain();
        assertThat(p.rows("SELECT id FROM dbo.t")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aCopyThatPartlyExpiredStopsTheSinkOnceAndDeletesNothing(Destination destination) {
        fillBothEnds(Layout.TABLE, destination);
        p.source.start().catchUp("t");
        p.topics.expire(topic -> topic.endsWith(".t"));
        p.from.execute("INSERT t SELECT n + 100, 'later' FROM " + numbers(40));
        assertThatThrownBy(p::sync).hasMessageContainingAll("dbo.t", "expired", "new copy");
        assertThat(noted()).containsExactly("1", "99");
        assertThat(p.rows("SELECT table_name FROM ctsync.ctsync_log WHERE status = 'INCOMPLETE'"))
                .containsExactly("dbo.t");

        p.source.markForCopy("t").start();
        p.mirror();
        assertThat(noted()).containsExactly("1");
    }

    private List<String> noted() {
        return p.rows("SELECT id FROM dbo.t WHERE note = 7");
    }

    private List<TopicPartition> partitions(boolean control) {
        return p.topics.partitions().stream()
                .filter(partition -> partition.topic().equals("p.control") == control)
                .toList();
    }

    private static boolean isData(SinkRecord record) {
        return !record.topic().equals("p.control");
    }

    @Test
    void aPublicationWhoseOffsetSkipsPartOfTheCopyDeletesNothing() {
        fillBothEnds(Layout.PUBLICATION, Destination.POSTGRES);
        p.source.with("incremental.snapshot.chunk.size", 5).start().catchUp("t");
        p.sink.deliver(12);
        p.sink.alterOffsets(Map.of(new TopicPartition("p.all", 0), 20L));
        assertThatThrownBy(p.sink::drain).hasMessageContaining("offset was moved");
        p.sink.drain();
        assertThat(noted()).containsExactly("1", "99");
        assertThat(p.rows("SELECT table_name FROM ctsync.ctsync_log WHERE status = 'INCOMPLETE'"))
                .containsExactly("dbo.t");
    }

    @Test
    void aSourceThatGoesBackToBeforeItsLastCopyStopsTheSinkOnce() {
        fillBothEnds(Layout.TABLE, Destination.POSTGRES);
        p.source.start();
        p.mirror();
        Map<String, ?> earlier = p.source.offset("t");
        p.source.markForCopy("t").start();
        p.mirror();
        p.source.stop();
        p.source.alterOffset("t", earlier);
        p.source.start();
        assertThatThrownBy(() -> p.sync("UPDATE t SET v = 'later'"))
                .hasMessageContainingAll("dbo.t", "earlier offset", "new copy");
        p.source.markForCopy("t").start();
        p.mirror();
    }
}
