package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static io.ctsync.e2e.harness.Pipeline.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Topics;
import io.ctsync.testkit.TcpProxy;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A publication is applied a whole cycle at a time. */
class PublicationTest {
    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    private void start(Destination destination) {
        p = new Pipeline(destination)
                .published()
                .track("a", T, "INSERT a VALUES (1, 'old')")
                .track("b", T, "INSERT b VALUES (1, 'old')");
        p.source.start();
        p.mirror();
    }

    private List<SinkRecord> sendAndHold(String... statements) {
        int before = p.topics.all().size();
        for (String statement : statements) {
            p.from.execute(statement);
            p.source.catchUp("a", "b");
        }
        return p.topics.all().subList(before, p.topics.all().size());
    }

    @ParameterizedTest
    @EnumSource
    void nothingShowsBeforeItsCheckpoint(Destination destination) {
        start(destination);
        List<SinkRecord> cycle = sendAndHold("BEGIN TRAN; UPDATE a SET v = 'new'; UPDATE b SET v = 'new'; COMMIT");
        int checkpoint = IntStream.range(0, cycle.size())
                .filter(i -> Topics.isControl(cycle.get(i).value(), "checkpoint"))
                .findFirst()
                .orElseThrow();
        p.sink.put(cycle.subList(0, checkpoint));
        assertThat(both()).containsExactly("old", "old");
        p.sink.put(cycle.subList(checkpoint, cycle.size()));

        assertThat(both()).containsExactly("new", "new");
        assertThat(p.topics.partitions()).containsExactly(new TopicPartition("p.all", 0));
        assertThat(((Struct) cycle.get(0).key()).get("__ctsync_table")).isEqualTo("dbo.a");
    }

    @ParameterizedTest
    @EnumSource
    void aSinkThatIsBehindMergesCheckpointsAndLogsWhatItDid(Destination destination) {
        start(destination);
        long first = p.source.currentVersion() + 1;
        sendAndHold("INSERT a VALUES (2, 'x'), (3, 'x')", "UPDATE a SET v = 'y'", "DELETE a WHERE id = 1");
        p.mirror();
        p.sync("UPDATE b SET v = 'new'");

        assertThat(
                        p.rows(
                                "SELECT table_name, from_version, to_version, rows_inserted, rows_updated, rows_deleted FROM ctsync.ctsync_log WHERE status = 'APPLIED'"))
                .containsExactly(
                        "dbo.a|" + first + "|" + (first + 2) + "|2|0|1",
                        "dbo.b|" + (first + 3) + "|" + (first + 3) + "|0|1|0");
    }

    @ParameterizedTest
    @EnumSource
    void aCycleThatTheSourceNeverFinishedIsClosedByTheNextEvenAcrossDdl(Destination destination) {
        start(destination);
        p.sink.with("window.buffer.bytes", 1).close();
        p.source.inStep().restart();
        p.from.execute(
                "BEGIN TRAN; INSERT a SELECT n + 1, 'new' FROM " + numbers(10) + "; UPDATE b SET v = 'new'; COMMIT");
        p.source.pollUntil(() -> p.topics.changes("a").size() == 6);
        p.source.stop();
        p.sink.drain();
        assertThat(both()).containsExactly("old", "old");

        p.from.execute(
                "EXEC sp_rename 'dbo.a.v', 'w', 'COLUMN'",
                "ALTER TABLE a ADD v int",
                "DELETE a WHERE id = 2",
                "UPDATE a SET w = 'newer' WHERE id = 3");
        p.source.start();
        p.mirror();
        assertThat(p.rows("SELECT id FROM dbo.a")).hasSize(10);
    }

    @ParameterizedTest
    @EnumSource
    void aWindowLargerThanItsBufferWaitsInTheDatabaseAndSurvivesALostConnection(Destination destination) {
        p = new Pipeline(destination)
                .published()
                .track("a", "id varchar(9) PRIMARY KEY, v sql_variant")
                .track("b", T);
        try (TcpProxy proxy = new TcpProxy(p.to.url())) {
            p.sink.with("connection.url", proxy.url()).with("window.buffer.bytes", 20_000);
            p.source.start();
            p.mirror();
            List<SinkRecord> records = sendAndHold(
                    "INSERT a SELECT CONCAT('k', n), n FROM " + numbers(300),
                    "UPDATE a SET id = UPPER(id), v = 'text' WHERE id LIKE 'k1%'",
                    "DELETE a WHERE id LIKE 'k2%'");
            p.sink.put(records.subList(0, 250));
            assertThat(p.rows(destination.pick(
                            "SELECT id FROM a", "SELECT relname FROM pg_class WHERE relname LIKE 'ctsync_stage%'")))
                    .hasSize(destination.pick(0, 1));
            proxy.cut();
            p.sink.put(records.subList(250, records.size()));
            p.mirror();

            assertThat(p.rows("SELECT id FROM dbo.a")).hasSize(189);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theFirstCopyCommitsInBoundedStepsAndResumesWhereItWas(Destination destination) {
        p = new Pipeline(destination)
                .published()
                .track("a", T, "INSERT a SELECT n, 'v' FROM " + numbers(1000))
                .track("b", T, "INSERT b SELECT n, 'v' FROM " + numbers(1000));
        p.source.with("incremental.snapshot.chunk.size", 100).start().catchUp("a", "b");
        List<SinkRecord> records = p.topics.all();
        p.sink.open(p.topics.partitions());
        SqlSession.inGroups(records.subList(0, records.size() * 9 / 10), 100).forEach(p.sink::put);
        p.sink.close();
        assertThat(both().size()).isBetween(1700, 1800);
        p.mirror();

        List<Long> steps = p.rows("SELECT rows_inserted + rows_updated FROM ctsync.ctsync_log").stream()
                .map(Long::valueOf)
                .toList();
        assertThat(steps).allMatch(rows -> rows <= 300);
        assertThat(steps.stream().mapToLong(Long::longValue).sum()).isEqualTo(2000);
    }

    @Test
    void aMissingRecordStopsTheSinkAndARedeliveryDoesNot() {
        start(Destination.SQLSERVER);
        List<SinkRecord> records = sendAndHold("BEGIN TRAN; UPDATE a SET v = 'new'; UPDATE b SET v = 'new'; COMMIT");
        p.sink.put(p.topics.all().subList(0, 3));
        p.sink.transformedBy(record -> record == records.get(1) ? null : record);

        assertThatThrownBy(p.sink::drain).hasMessageContaining("Records are missing");
        assertThat(both()).containsExactly("old", "old");
    }

    @Test
    void recordsThatExpiredBeforeTheSourceRestartedAreMissedToo() {
        start(Destination.SQLSERVER);
        sendAndHold("UPDATE a SET v = 'lost'");
        p.topics.expire(topic -> true);
        p.source.restart();
        sendAndHold("UPDATE b SET v = 'new'");

        assertThatThrownBy(p.sink::drain).hasMessageContaining("Records are missing");
        assertThat(both()).containsExactly("old", "old");
    }

    @ParameterizedTest
    @EnumSource
    void aTableMovesToAnotherPublication(Destination destination) {
        start(destination);
        p.source
                .with("publications", "one, two")
                .with("publication.one.tables", "dbo.a")
                .with("publication.two.tables", "dbo.b")
                .with("tasks.max", 2)
                .restart();
        p.mirror("INSERT a VALUES (2, 'new')", "DELETE b");

        assertThat(p.rows("SELECT table_name FROM ctsync.ctsync_log WHERE status = 'CONSISTENT'"))
                .containsExactly("p.all", "p.one", "p.two");
    }

    @Test
    void anErrorInAWindowThatSpansBatchesEndsTheTask() {
        start(Destination.POSTGRES);
        p.to.execute("ALTER TABLE dbo.b ADD CONSTRAINT no_new CHECK (v <> 'new')");
        List<SinkRecord> records = sendAndHold("BEGIN TRAN; UPDATE a SET v = 'new'; UPDATE b SET v = 'new'; COMMIT");
        p.sink.put(records.subList(0, 1));
        p.sink.put(records.subList(1, records.size()));

        assertThatThrownBy(p.sink::drain).hasMessageContainingAll("dbo.b", "no_new");
        assertThat(both()).containsExactly("old", "old");
    }

    @Test
    void aSinkThatToleratesErrorsIsRefused() {
        p = new Pipeline(Destination.SQLSERVER).published().track("a", T);
        p.sink.with("errors.tolerance", "all");
        p.source.start();

        assertThatThrownBy(p::sync).hasMessageContaining("errors.tolerance=all");
    }

    @Test
    void namedPublicationsGetATaskAndATopicEach() {
        p = new Pipeline(Destination.SQLSERVER)
                .published()
                .track("a", T, "INSERT a VALUES (1, 'a')")
                .track("b", "id int PRIMARY KEY CONSTRAINT b_to_a REFERENCES a (id)", "INSERT b VALUES (1)");
        p.source
                .with("publications", "one, two")
                .with("publication.one.tables", "dbo.a")
                .with("publication.two.tables", "dbo.b");
        assertThat(p.source.validate()).containsOnlyKeys("tasks.max");
        assertThat(p.source.with("tasks.max", 2).validate().get("publications"))
                .singleElement()
                .asString()
                .contains("b_to_a", "dbo.b", "dbo.a");
        p.from.execute("ALTER TABLE b DROP CONSTRAINT b_to_a");
        assertThat(p.source.validate()).isEmpty();
        p.source.start();
        p.mirror();

        assertThat(p.source.taskCount()).isEqualTo(2);
        assertThat(p.topics.names()).containsExactly("p.one", "p.two");
        assertThat(p.source
                        .with("publication.two.tables", "dbo.*")
                        .with("value.converter", "io.confluent.connect.avro.AvroConverter")
                        .validate())
                .containsKey("value.converter");
    }

    private List<String> both() {
        return p.rows("SELECT v FROM dbo.a UNION ALL SELECT v FROM dbo.b");
    }
}
