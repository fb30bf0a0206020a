package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static io.ctsync.e2e.harness.Pipeline.numbers;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Tables;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens to a topic or a destination, the sink converges or stops with the cause. */
class KafkaSideTest {
    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    private void start(Layout layout, Destination destination) {
        p = layout.pipeline(destination).track("t", T, "INSERT t SELECT n, 'v' FROM " + numbers(20));
        p.source.with("snapshot.mode", "when_needed").start().catchUp("t");
    }

    @ParameterizedTest
    @EnumSource
    void aLateSinkConvergesOnACompactedTopicThatHasSeveralGenerations(Destination destination) {
        start(Layout.TABLE, destination);
        p.from.execute("TRUNCATE TABLE t", "INSERT t SELECT n + 10, 'again' FROM " + numbers(20));
        p.source.catchUp("t");
        p.from.execute("UPDATE t SET v = 'w' WHERE id % 2 = 0", "DELETE t WHERE id % 5 = 0");
        p.source.catchUp("t");
        p.topics.compact();
        p.mirror();
    }

    @ParameterizedTest
    @MethodSource("io.ctsync.e2e.harness.Layout#everywhere")
    void aDestinationThatWentBackGetsTheRestAgain(Layout layout, Destination destination) {
        start(layout, destination);
        p.mirror();
        p.to.execute(destination.pick(
                "SELECT * INTO dbo.backed_up FROM ctsync.ctsync_offsets",
                "CREATE TABLE dbo.backed_up AS SELECT * FROM ctsync.ctsync_offsets"));
        p.mirror("UPDATE t SET v = 'w'");
        p.to.execute(
                "UPDATE dbo.t SET v = 'v'",
                "DELETE FROM ctsync.ctsync_offsets",
                "INSERT INTO ctsync.ctsync_offsets SELECT * FROM dbo.backed_up");
        p.mirror("UPDATE t SET v = 'x' WHERE id = 1");
    }

    @ParameterizedTest
    @EnumSource
    void aRecreatedTopicStopsTheSinkAndItsWayOutWorks(Layout layout) {
        start(layout, Destination.POSTGRES);
        p.mirror();
        p.from.execute("UPDATE t SET v = 'lost' WHERE id = 2");
        p.source.catchUp("t");
        p.topics.recreate(topic -> true);
        p.from.execute("DELETE t WHERE id = 1");
        p.source.catchUp("t");
        assertThatThrownBy(p.sink::round)
                .hasMessageContaining(layout == Layout.TABLE ? "deleted and created again" : "Records are missing")
                .hasMessageContaining("Run: ctsync resync");
        p.source.markForCopy("t").start();
        p.mirror();
    }

    @Test
    void aRecreatedControlTopicIsReadFromItsStart() {
        p = new Pipeline(Destination.POSTGRES).track("t", T).track("u", T).track("w", T);
        p.topics.partitions(1);
        p.source.with("heartbeat.interval.ms", 3_600_000).start();
        p.mirror();
        p.topics.recreate("p.control"::equals);
        p.to.execute("INSERT INTO dbo.t VALUES (1, 'for the copy to delete')");
        p.source.markForCopy("t").start();
        p.mirror();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPublicationThatExpiredStopsTheSinkAndItsWayOutWorks(boolean joinsLate) {
        start(Layout.PUBLICATION, Destination.SQLSERVER);
        if (!joinsLate) {
            p.mirror();
        }
        p.from.execute("DELETE t WHERE id = 1");
        p.source.catchUp("t");
        p.topics.expire(topic -> true);
        assertThatThrownBy(() -> p.sync("DELETE t WHERE id = 2")).hasMessageContaining("Records are missing");
        startAgainFromTheTopicsEnd();
    }

    @Test
    void aTableThatMovedIsNotOverwrittenByItsOldTopic() {
        start(Layout.PUBLICATION, Destination.POSTGRES);
        p.source
                .with("publications", "new")
                .with("publication.new.tables", "dbo.t")
                .restart();
        p.from.execute("UPDATE t SET v = 'w'", "DELETE t WHERE id = 1");
        p.source.catchUp("t");
        p.sink.drain(List.of(new TopicPartition("p.new", 0)));
        p.sink.drain();
        Tables.assertEqual(p.from, p.to, "dbo", "t");
    }

    private void startAgainFromTheTopicsEnd() {
        p.source.markForCopy("t");
        p.sink.alterOffsets(
                p.topics.partitions().stream().collect(Collectors.toMap(partition -> partition, p.topics::end)));
        p.source.start();
        p.mirror();
    }
}
