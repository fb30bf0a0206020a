package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static io.ctsync.e2e.harness.Pipeline.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.testkit.SqlServer;
import io.ctsync.testkit.TcpProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The source resumes anywhere, and loses and repeats nothing. */
class ResumeTest {
    private final Pipeline p = new Pipeline(Destination.SQLSERVER);

    @AfterEach
    void close() {
        p.close();
    }

    @Test
    void sendsTheCopyAndThenNetChanges() {
        p.track("t", T, "INSERT t VALUES (2, 'b'), (1, 'a')").source.start();
        p.mirror();
        p.mirror("INSERT t VALUES (3, 'c')");
        p.mirror(
                "BEGIN TRAN; UPDATE t SET v = 'x' WHERE id = 1; UPDATE t SET v = 'y' WHERE id = 1; DELETE t WHERE id = 2; COMMIT");

        assertThat(p.topics.transcript("t"))
                .containsExactly("r id=1 v=a", "r id=2 v=b", "c id=3 v=c", "u id=1 v=y", "d id=2");
        assertThat(p.topics.names()).containsExactlyInAnyOrder("p.control", "p." + p.from.name() + ".dbo.t");
        assertThat(p.topics.all())
                .filteredOn(record -> record.value() == null)
                .singleElement()
                .satisfies(tombstone ->
                        assertThat(((Struct) tombstone.key()).get("id")).isEqualTo(2));
    }

    @Test
    void aCrashAmongRowsOfOneVersionResumesAfterTheLastKey() {
        p.track("t", T).source.with("max.batch.size", 100).start();
        p.mirror();
        p.from.execute("INSERT t SELECT n, 'v' FROM " + numbers(1000));
        p.source.pollUntil(() -> p.topics.changes("t").size() >= 300);
        assertThat(p.source.offset("t")).containsKey("change_key_1");
        p.source.restart();
        p.mirror();

        assertThat(p.topics.transcript("t")).hasSize(1000).doesNotHaveDuplicates();
    }

    @Test
    void aDroppedConnectionAmongRowsOfOneVersionLosesNothing() {
        try (TcpProxy proxy = new TcpProxy(p.from.url())) {
            // Wide rows, so that the result can't all be in the socket's buffers when it is cut.
            p.track("t", "id int PRIMARY KEY, v nvarchar(max)")
                    .source
                    .with("connection.url", proxy.url())
                    .with("max.queue.size.in.bytes", 1_000_000)
                    .start();
            p.mirror();
            p.from.execute("INSERT t SELECT n, REPLICATE(CAST(N'v' AS nvarchar(max)), 15000) FROM " + numbers(1000));
            p.source.pollUntil(() -> p.topics.changes("t").size() >= 300);
            proxy.cut();
            p.sync();

            assertThat(p.topics.changes("t"))
                    .extracting(change -> change.getStruct("after").get("id"))
                    .hasSize(1000)
                    .doesNotHaveDuplicates();
            assertThat(p.rows("SELECT COUNT(*) FROM t")).containsExactly("1000");
        }
    }

    @Test
    void changesDuringTheCopyArrive() {
        p.track("t", T, "INSERT t SELECT n, 'v' FROM " + numbers(10_000));
        p.source
                .with("incremental.snapshot.chunk.size", 1000)
                .with("max.queue.size.in.bytes", 200_000)
                .start();
        p.source.pollUntil(() -> p.topics.changes("t").size() >= 1000);
        p.from.execute("DELETE t WHERE id = 1", "UPDATE t SET v = 'new' WHERE id = 2", "INSERT t VALUES (0, 'zero')");
        p.mirror();

        List<String> transcript = p.topics.transcript("t");
        assertThat(transcript)
                .containsSubsequence("r id=1 v=v", "d id=1", "u id=2 v=new", "c id=0 v=zero", "r id=10000 v=v")
                .hasSize(10_003);
    }

    @Test
    void theLastVersionIsNotSentAgain() {
        p.track("t", T, "INSERT t SELECT n, 'v' FROM " + numbers(500))
                .track("clock", T)
                .source
                .start();
        p.mirror();
        p.mirror("UPDATE t SET v = 'w'");
        for (int cycle = 0; cycle < 10; cycle++) {
            p.sync("INSERT clock VALUES (" + cycle + ", NULL)");
        }
        p.source.restart();
        p.sync("DELETE clock");

        assertThat(p.topics.transcript("t"))
                .filteredOn(line -> !line.startsWith("r"))
                .hasSize(500);
        assertThat(p.topics.transcript("t")).hasSize(1000);
    }

    @Test
    void aRowThatWasSentBeforeAnyOffsetWasStoredIsStillDeleted() {
        p.track("t", T, "INSERT t VALUES (1, 'a'), (2, 'b')").source.start();
        p.mirror();
        p.source.close();
        p.from.execute("DELETE t WHERE id = 1");
        p.source.start();
        p.mirror();

        assertThat(p.rows("SELECT id FROM t")).containsExactly("2");
    }

    @Test
    void guidKeysResumeInTheServersOrder() {
        String highFirst = "FFFFFFFF-0000-0000-0000-000000000001";
        p.track(
                "t",
                "id uniqueidentifier PRIMARY KEY",
                "INSERT t VALUES ('00000000-0000-0000-0000-FFFFFFFFFFFF'), ('" + highFirst
                        + "'), ('80000000-0000-0000-8000-000000000002')");
        p.source.with("incremental.snapshot.chunk.size", 1).inStep().start();
        p.source.pollUntil(() -> p.topics.changes("t").size() == 1);
        p.source.stop();
        p.from.execute("DELETE t WHERE id = '" + highFirst + "'");
        p.source.start();
        p.mirror();

        List<String> transcript = p.topics.transcript("t");
        assertThat(transcript).hasSize(6).startsWith("r id=" + highFirst, "d id=" + highFirst);
        // A copy that resumed this close to its end sends its rows again, to find every partition.
        assertThat(transcript.subList(2, 4)).doesNotHaveDuplicates().isEqualTo(transcript.subList(4, 6));
    }

    @ParameterizedTest
    @CsvSource({
        "smalldatetime, 2024-01-01T10:00:00, 2024-01-01T10:01:00",
        "datetime, 2024-01-01T10:00:00.003, 2024-01-01T10:00:00.007",
        "datetime2(7), 1582-10-10T10:00:00.0000001, 1582-10-10T10:00:00.0000002"
    })
    void dateTimeKeysResumeExactly(String type, String first, String second) {
        p.track(
                "t",
                "at " + type + ", n int, PRIMARY KEY (at, n)",
                "INSERT t SELECT '" + first + "', n FROM " + numbers(3),
                "INSERT t SELECT '" + second + "', n FROM " + numbers(3));
        p.source.with("incremental.snapshot.chunk.size", 2).inStep().start();
        for (int rows : List.of(2, 4)) {
            p.source.pollUntil(() -> p.topics.changes("t").size() == rows);
            p.source.restart();
        }
        p.mirror();

        List<String> transcript = p.topics.transcript("t");
        assertThat(transcript).hasSize(12);
        assertThat(transcript.subList(0, 6)).doesNotHaveDuplicates().isEqualTo(transcript.subList(6, 12));
    }

    @Test
    void aCopyThatResumesWellBeforeItsEndRepeatsNothing() {
        p.track("t", T, "INSERT t SELECT n, 'v' FROM " + numbers(500))
                .source
                .with("max.batch.size", 100)
                .start();
        p.source.pollUntil(() -> p.topics.changes("t").size() >= 100);
        p.source.restart();
        p.mirror();
        assertThat(p.topics.transcript("t")).hasSize(500).doesNotHaveDuplicates();
    }

    @Test
    void chunksAreIndexSeeks() {
        assumeTrue(!SqlServer.shared().emulated(), "only a real server has query plans");
        p.track(
                "t",
                "at datetime, n int, PRIMARY KEY (at, n)",
                "INSERT t SELECT DATEADD(ms, n / 3 * 10, '20240101'), n FROM " + numbers(10_000));
        p.source.with("incremental.snapshot.chunk.size", 100).start().catchUp("t");

        // Each cycle's TOP (1), which starts its snapshot, counts as one scan.
        List<Object> usage = p.from.query(
                        "SELECT user_seeks FROM sys.dm_db_index_usage_stats WHERE database_id = DB_ID() AND object_id = OBJECT_ID('t')")
                .get(0);
        assertThat((Long) usage.get(0)).isGreaterThanOrEqualTo(2 * 99);
    }

    @Test
    void tasksShareTheTablesAndTakeOverEachOthersOffsets() {
        for (String table : List.of("a", "b", "c")) {
            p.track(table, T, "INSERT " + table + " VALUES (1, 'v')");
        }
        p.source.with("tasks.max", 2).start();
        p.mirror();
        assertThat(p.source.taskCount()).isEqualTo(2);
        p.source.with("tasks.max", 8).restart();
        p.mirror("UPDATE a SET v = 'w'; UPDATE b SET v = 'w'; UPDATE c SET v = 'w'");

        assertThat(p.source.taskCount()).isEqualTo(3);
        assertThat(List.of("a", "b", "c"))
                .allSatisfy(
                        table -> assertThat(p.topics.transcript(table)).containsExactly("r id=1 v=v", "u id=1 v=w"));
    }

    @Test
    void changesAndDdlAreSeenWithoutAHeartbeat() {
        p.track("t", T, "INSERT t VALUES (1, 'a')")
                .source
                .with("heartbeat.interval.ms", 3_600_000)
                .start();
        p.mirror();
        p.mirror("UPDATE t SET v = 'b'");
        p.mirror("ALTER TABLE t ADD n int NOT NULL DEFAULT 3");
        p.from.execute("TRUNCATE TABLE t");

        assertThat(p.source.awaitFailure()).hasMessageContaining("truncated");
    }

    @Test
    void aSourceThatIsNotPolledGivesUpItsTransactionAndThenGoesOn() {
        String open =
                "SELECT 1 FROM sys.dm_exec_sessions WHERE database_id = DB_ID() AND program_name = 'ctsync-source'";
        p.track("t", T, "INSERT t SELECT n, 'v' FROM " + numbers(20))
                .source
                .inStep()
                .with("queue.stall.timeout.ms", 200)
                .start();
        p.source.pollUntil(() -> p.topics.changes("t").size() == 5);
        Pipeline.patiently().until(() -> p.from.query(open).isEmpty());
        p.mirror();

        assertThat(p.topics.transcript("t")).hasSize(20).doesNotHaveDuplicates();
    }

    @Test
    void stopCancelsAQueryThatIsBlocked() throws SQLException {
        String blocked =
                "SELECT session_id FROM sys.dm_exec_requests WHERE blocking_session_id > 0 AND database_id = DB_ID()";
        p.track("t", T, "INSERT t VALUES (1, 'a')").source.start();
        p.mirror();
        try (Connection blocker = p.from.connect();
                Statement statement = blocker.createStatement()) {
            blocker.setAutoCommit(false);
            statement.execute("ALTER TABLE t ADD n int");
            Pipeline.patiently().until(() -> !p.from.query(blocked).isEmpty());
            p.source.stop();

            // Well before the lock timeout of a minute would have ended it.
            Pipeline.patiently()
                    .atMost(Duration.ofSeconds(20))
                    .untilAsserted(() -> assertThat(p.from.query(blocked)).isEmpty());
            blocker.rollback();
        }
    }
}
