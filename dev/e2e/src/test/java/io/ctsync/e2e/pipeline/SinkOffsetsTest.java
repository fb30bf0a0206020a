package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Sink;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.testkit.TcpProxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The destination's own offsets make every record take effect once. */
class SinkOffsetsTest {
    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    /** Row 1 is updated and row 2 deleted after their inserts, which this returns. */
    private List<SinkRecord> history(Destination destination) {
        p = new Pipeline(destination).track("t", T);
        p.topics.partitions(1);
        p.source.start().catchUp("t");
        p.from.execute("INSERT t VALUES (1, 'old'), (2, 'doomed')");
        p.source.catchUp("t");
        List<SinkRecord> inserts = data();
        p.from.execute("UPDATE t SET v = 'new' WHERE id = 1; DELETE t WHERE id = 2");
        p.source.catchUp("t");
        return inserts;
    }

    @ParameterizedTest
    @EnumSource
    void redeliveredRecordsChangeNothing(Destination destination) {
        List<SinkRecord> inserts = history(destination);
        p.sink.drain();
        p.sink.close();
        p.sink.put(inserts);

        assertRows("1|new");
    }

    @ParameterizedTest
    @EnumSource
    void olderImagesAtNewOffsetsChangeNothing(Destination destination) {
        List<SinkRecord> inserts = history(destination);
        p.sink.drain();
        p.sink.put(inserts.stream()
                .map(record -> at(record.kafkaOffset() + 100, record))
                .toList());

        assertRows("1|new");
    }

    @ParameterizedTest
    @EnumSource
    void aTaskThatLostItsPartitionsCannotCommit(Destination destination) {
        List<SinkRecord> inserts = history(destination);
        p.sink.put(inserts.subList(0, 1));
        try (Sink successor = new Sink(p.to, p.topics)) {
            successor.drain();
        }

        assertThat(p.sink.offer(inserts.subList(1, 2))).isFalse();
        p.sink.put(inserts.subList(1, 2));
        assertRows("1|new");
    }

    @ParameterizedTest
    @EnumSource
    void aTombstoneAloneDeletesAsAfterCompaction(Destination destination) {
        p = new Pipeline(destination).track("t", T, "INSERT t VALUES (1, 'a'), (2, 'b')");
        p.source.start();
        p.mirror();
        p.sink.close();
        p.sink.transformedBy(record -> record.value() == null ? record : null);
        p.sync("DELETE t WHERE id = 2");

        assertRows("1|a");
    }

    @ParameterizedTest
    @EnumSource
    void anOutageIsRiddenOutEvenAtAssignment(Destination destination) {
        history(destination);
        try (TcpProxy proxy = new TcpProxy(p.to.url() + destination.pick(";loginTimeout=1", ""))) {
            proxy.goDown();
            p.sink.with("connection.url", proxy.url()).unvalidated().open(p.topics.partitions());
            List<SinkRecord> pastAGap = data().subList(3, 4);
            assertThat(p.sink.offer(pastAGap)).isFalse();
            proxy.restore();
            p.sink.put(pastAGap);
            p.sink.drain();
            assertRows("1|new");

            proxy.cut();
            p.sync("INSERT t VALUES (3, 'c')");
            assertRows("1|new", "3|c");
            assertThat(p.sink.retries()).isGreaterThanOrEqualTo(2);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBatchThatFailsLeavesNeitherRowsNorOffsets(Destination destination) {
        p = new Pipeline(destination)
                .track("a", T, "INSERT a VALUES (1, 'fine')")
                .track("t", T, "INSERT t VALUES (1, 'bad')");
        p.prepare(
                "t",
                T + " CONSTRAINT no_bad CHECK (v <> 'bad')",
                "id int PRIMARY KEY, v text CONSTRAINT no_bad CHECK (v <> 'bad')");
        p.source.start();

        assertThatThrownBy(p::sync).hasMessageContainingAll("dbo.t", "no_bad");
        assertThat(p.rows("SELECT id FROM dbo.t")).isEmpty();
        assertThat(p.rows("SELECT topic FROM ctsync.ctsync_offsets WHERE next_offset > 0"))
                .noneMatch(topic -> topic.endsWith(".t"));
        p.to.execute("ALTER TABLE dbo.t DROP CONSTRAINT no_bad");
        p.mirror();
    }

    @ParameterizedTest
    @EnumSource
    void tasksApplyTheirPartitionsAtTheSameTime(Destination destination) {
        p = new Pipeline(destination)
                .track(
                        "t",
                        "id varchar(10) PRIMARY KEY, v int",
                        "INSERT t SELECT CAST(n AS varchar(10)), n FROM " + Pipeline.numbers(300));
        p.source.start().catchUp("t");
        p.from.execute("UPDATE t SET v = 0 WHERE v % 2 = 0; DELETE t WHERE v % 3 = 1");
        p.source.catchUp("t");

        p.topics.partitions().stream()
                .map(partition -> CompletableFuture.runAsync(
                        () -> {
                            try (Sink task = new Sink(p.to, p.topics)) {
                                task.drain(List.of(partition));
                            }
                        },
                        work -> new Thread(work).start()))
                .toList()
                .forEach(CompletableFuture::join);
        Tables.assertEqual(p.from, p.to, "dbo", "t");
    }

    @Test
    void connectIsToldOnlyWhatTheDestinationCommitted() {
        List<SinkRecord> inserts = history(Destination.SQLSERVER);
        TopicPartition partition = new TopicPartition(inserts.get(0).topic(), 0);
        p.sink.put(inserts);

        assertThat(p.sink.preCommit(Map.of(partition, new OffsetAndMetadata(5))))
                .isEqualTo(Map.of(partition, new OffsetAndMetadata(2)));
    }

    @Test
    void aRecreatedTopicIsNotMistakenForARedelivery() {
        List<SinkRecord> inserts = history(Destination.SQLSERVER);
        p.sink.put(inserts);

        assertThatThrownBy(() -> {
                    p.sink.put(List.of(at(0, data().get(2))));
                    p.sink.drain();
                })
                .hasMessageContaining("deleted and created again");
    }

    @ParameterizedTest
    @EnumSource
    void resetOffsetsFillADroppedTableAgain(Destination destination) {
        history(destination);
        p.sink.drain();
        p.sink.resetOffsets();
        p.to.execute("DROP TABLE dbo.t");
        p.sink.drain();

        assertRows("1|new");
    }

    private List<SinkRecord> data() {
        return p.topics.all().stream()
                .filter(record -> !record.topic().equals("p.control"))
                .toList();
    }

    private static SinkRecord at(long offset, SinkRecord record) {
        return new SinkRecord(
                record.topic(), 0, record.keySchema(), record.key(), record.valueSchema(), record.value(), offset);
    }

    private void assertRows(String... rows) {
        assertThat(p.rows("SELECT id, v FROM dbo.t")).containsExactly(rows);
    }

    @ParameterizedTest
    @EnumSource
    void fullPollsShareATransactionAndOutlastALostConnection(Destination destination) {
        p = new Pipeline(destination).track("t", T, "INSERT t SELECT n, 'v' FROM " + Pipeline.numbers(1600));
        p.topics.partitions(1);
        p.source.start().catchUp("t");
        try (TcpProxy proxy = new TcpProxy(p.to.url())) {
            p.sink.with("connection.url", proxy.url());
            // The first poll is written at once, since the sink must first ask Kafka about its topics.
            for (int poll = 0; poll < 3; poll++) {
                p.sink.deliver(500);
            }
            assertThat(p.rows("SELECT id FROM dbo.t")).hasSize(500);
            proxy.cut();
            p.mirror();
            assertThat(p.sink.retries()).isPositive();
            assertThat(p.rows("SELECT rows_inserted FROM ctsync.ctsync_log")).containsExactlyInAnyOrder("500", "1100");
        }
    }

    @Test
    void aCommitAppliesWhatWasGatheredAndLosesNothingIfThatFails() {
        p = new Pipeline(Destination.POSTGRES).track("t", T, "INSERT t SELECT n, 'v' FROM " + Pipeline.numbers(1100));
        p.topics.partitions(1);
        p.source.start().catchUp("t");
        TopicPartition partition = new TopicPartition(data().get(0).topic(), 0);
        try (TcpProxy proxy = new TcpProxy(p.to.url())) {
            p.sink.with("connection.url", proxy.url());
            Map<TopicPartition, OffsetAndMetadata> first = Map.of(partition, new OffsetAndMetadata(500));
            p.sink.deliver(500);
            assertThat(p.sink.preCommit(first)).isEqualTo(first);
            p.sink.deliver(500);
            proxy.cut();
            assertThat(p.sink.preCommit(Map.of(partition, new OffsetAndMetadata(1000))))
                    .isEqualTo(first);
            p.mirror();
        }
    }
}
