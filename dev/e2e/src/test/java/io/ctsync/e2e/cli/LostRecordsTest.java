package io.ctsync.e2e.cli;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Source;
import io.ctsync.e2e.harness.Tables;
import java.time.Duration;
import java.util.Collections;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Kafka loses without a word is noticed, and what merely looks like a loss is not. */
class LostRecordsTest extends HealthFixture {
    private static final Duration DAY = Duration.ofDays(1);

    private void sendWhileTheSinkIsStopped(String... statements) {
        p.sink.close();
        p.from.execute(statements);
        p.source.catchUp("t");
    }

    private void assertNeedsACopy(String reason) {
        assertThatThrownBy(p.sink::round)
                .hasMessageContainingAll("dbo.t needs a new copy", reason)
                .hasMessageEndingWith("ctsync resync dbo.t");
        p.sink.round();
        assertUnhealthy(reason);
        resyncMakesItEqual();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 20})
    void recordsThatExpired(int rows) {
        start(Layout.TABLE, Destination.POSTGRES);
        sendWhileTheSinkIsStopped("UPDATE t SET v = 'w' WHERE id <= " + rows);
        p.topics.expire(topic -> topic.endsWith(".t"));
        assertNeedsACopy("expired");
    }

    @Test
    void aTombstoneThatExpired() {
        start(Layout.TABLE, Destination.SQLSERVER);
        p.topics.keepTombstones(DAY);
        sendWhileTheSinkIsStopped("DELETE t WHERE id = 1");
        p.topics.pass(DAY.multipliedBy(2));
        p.topics.compact();
        assertNeedsACopy("delete.retention.ms");
    }

    @Test
    void aTopicThatWasMadeAgainAndHasPassedTheOldOffset() {
        start(Layout.TABLE, Destination.POSTGRES);
        sendWhileTheSinkIsStopped("DELETE t WHERE id = 1");
        p.topics.recreate(topic -> topic.endsWith(".t"));
        sendWhileTheSinkIsStopped("INSERT t SELECT n + 100, 'v' FROM " + Pipeline.numbers(100));
        assertNeedsACopy("deleted and created again");
    }

    @Test
    void aTopicThatGainedPartitions() {
        start(Layout.TABLE, Destination.POSTGRES);
        sendWhileTheSinkIsStopped("UPDATE t SET v = 'old'");
        p.topics.partitions(5);
        sendWhileTheSinkIsStopped("UPDATE t SET v = 'new' WHERE id > 10", "DELETE t WHERE id <= 10");
        assertNeedsACopy("gained partitions");
    }

    @Test
    void anOffsetThatWasMovedPastRecords() {
        start(Layout.TABLE, Destination.POSTGRES);
        sendWhileTheSinkIsStopped("UPDATE t SET v = 'w'");
        p.sink.alterOffsets(
                p.topics.partitions().stream().collect(Collectors.toMap(partition -> partition, p.topics::end)));
        assertNeedsACopy("offset was moved");
    }

    @Test
    void aNewSinkOnATopicThatLostItsStart() {
        open(new Pipeline(Destination.POSTGRES)).track("t", T, "INSERT t VALUES (1, 'a'), (2, 'b')");
        p.source.start().catchUp("t");
        p.topics.expire(topic -> topic.endsWith(".t"));
        assertNeedsACopy("expired");
    }

    @Test
    void aSourcePostedAgainWithItsOldOffsets() {
        open(new Pipeline(Destination.POSTGRES)).track("t", T, "INSERT t VALUES (1, 'a'), (2, 'b')");
        p.source.start().catchUp("t");
        p.source.stop();
        p.topics.recreate(topic -> true);
        p.source.start();
        sendWhileTheSinkIsStopped("UPDATE t SET v = 'w' WHERE id = 1");
        assertNeedsACopy("no longer hold its copy");
    }

    @Test
    void compactionMarkersRestartsAndTheExpiryOfWhatWasReadRaiseNoAlarm() {
        start(Layout.TABLE, Destination.POSTGRES);
        p.topics.keepTombstones(DAY);
        for (int day = 0; day < 3; day++) {
            p.topics.appendMarkers();
            p.topics.appendMarkers();
            p.sink.round();
            p.topics.pass(DAY.multipliedBy(2));
            p.sink.round();
            p.topics.expire(topic -> true);
            for (int change = 0; change < 4; change++) {
                sendWhileTheSinkIsStopped(
                        "UPDATE t SET v = 'w" + day + change + "'", "DELETE t WHERE id = " + (day + 1));
            }
            p.topics.compact();
            p.sink.round();
        }
        assertHealthy();
        Tables.assertEqual(p.from, p.to, "dbo", "t");
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aTableThatWasEmptiedIsNoticedByTheSinkItself(Layout layout, Destination destination) {
        start(layout, destination);
        p.sink.round();
        p.to.execute("TRUNCATE TABLE dbo.t");
        p.sync("UPDATE t SET v = 'w' WHERE id = 1");
        assertNeedsACopy("lost rows");
    }

    @ParameterizedTest
    @EnumSource
    void ordinaryDeletesDoNotExplainAnEmptiedTable(Destination destination) {
        start(Layout.TABLE, destination);
        p.mirror("INSERT t SELECT n + 20, 'v' FROM " + Pipeline.numbers(3000));
        p.sink.round();
        p.mirror("DELETE t WHERE id <= 600");
        p.to.execute("TRUNCATE TABLE dbo.t");
        assertNeedsACopy("lost rows");
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aTableThatTheSourceEmptiedRaisesNoAlarm(Layout layout, Destination destination) {
        start(layout, destination);
        p.sink.round();
        p.mirror("DELETE t");
        p.sink.round();
        assertHealthy();
    }

    @Test
    void aResetForgetsTheOffsetsOfATopicThatIsGone() {
        start(Layout.TABLE, Destination.POSTGRES);
        p.sink.alterOffsets(Collections.singletonMap(new TopicPartition("p.control", 0), null));
        assertThat(p.rows("SELECT topic FROM ctsync.ctsync_offsets")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aNewSinkStartsAtThePublicationsLastCompleteCopy(Destination destination) {
        open(new Pipeline(destination)).track("t", T, "INSERT t VALUES (1, 'a'), (2, 'b')");
        layout("publication");
        p.source.start().catchUp("t");
        p.topics.expire(topic -> true);
        sendWhileTheSinkIsStopped("DELETE t WHERE id = 1");
        resyncMakesItEqual();
    }

    @Test
    void aPublicationStopsOnceForAGapAndThenWaitsForItsCopy() {
        start(Layout.PUBLICATION, Destination.POSTGRES);
        sendWhileTheSinkIsStopped("DELETE t WHERE id = 1");
        p.topics.expire(topic -> true);
        assertThatThrownBy(() -> p.sync("DELETE t WHERE id = 2")).hasMessageEndingWith("Run: ctsync resync --all");
        p.sync();
        assertUnhealthy("is held at the sink", "Records are missing");
        p.source.markForCopy("t").start().catchUp("t");
        p.sink.round();
        assertHealthy();
        Tables.assertEqual(p.from, p.to, "dbo", "t");
    }

    @Test
    void aSecondSourceOnAPublicationsTopic() {
        start(Layout.PUBLICATION, Destination.POSTGRES);
        try (Source second =
                new Source(p.from, p.topics).with("topic.layout", "publication").start()) {
            second.catchUp("t");
        }
        p.sync();
        assertThatThrownBy(() -> p.sync("UPDATE t SET v = 'w'"))
                .hasMessageContainingAll("Two sources", "ctsync resync --all");
        resyncMakesItEqual();
    }

    @Test
    void aSecondSourceThatEndsBeforeItsFirstCheckpoint() {
        start(Layout.PUBLICATION, Destination.POSTGRES);
        int sent = p.topics.all().size();
        try (Source second = new Source(p.from, p.topics)
                .with("topic.layout", "publication")
                .inStep()
                .start()) {
            second.pollUntil(() -> p.topics.all().size() > sent + 5);
        }
        p.sink.drain();
        assertThatThrownBy(() -> p.sync("DELETE t WHERE id = 3"))
                .hasMessageContainingAll("Two sources", "ctsync resync --all");
        resyncMakesItEqual();
    }
}
