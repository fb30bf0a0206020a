package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static io.ctsync.e2e.harness.Pipeline.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Tables;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A sink that is behind, which writes one batch while it takes the next, and copies new rows straight into PostgreSQL. */
class BatchesTest {
    private static final int POLL = 500;

    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    private void open(Layout layout, Destination destination) {
        p = layout.pipeline(destination).track("t", T, "INSERT t VALUES (0, 'first')");
        p.topics.partitions(1);
        p.sink.with("batch.size", 2 * POLL);
        p.source.start();
        p.mirror();
    }

    private void send(String... statements) {
        p.from.execute(statements);
        p.source.catchUp("t");
    }

    private TopicPartition rows() {
        return p.topics.partitions().stream()
                .filter(partition -> !partition.topic().endsWith(".control"))
                .findFirst()
                .orElseThrow();
    }

    /** It leaves out the control topic, since one record of it in a poll would move the end of the batch. */
    private void deliverAll() {
        Pipeline.patiently().until(() -> p.sink.deliver(List.of(rows()), POLL));
    }

    @ParameterizedTest
    @MethodSource("io.ctsync.e2e.harness.Layout#everywhere")
    void aFailureInTheBackgroundLosesNothing(Layout layout, Destination destination) {
        open(layout, destination);
        p.to.execute("ALTER TABLE dbo.t ADD CONSTRAINT refusing CHECK (id <> 700)");
        send("INSERT t SELECT n, 'v' FROM " + numbers(4000));
        assertThatThrownBy(this::deliverAll).hasMessageContaining("at key (id=700)");
        assertThat(p.rows("SELECT id FROM dbo.t WHERE id >= " + (layout == Layout.TABLE ? 700 : 1) + " AND id <= 700"))
                .isEmpty();

        p.to.execute("ALTER TABLE dbo.t DROP CONSTRAINT refusing");
        deliverAll();
        Tables.assertEqual(p.from, p.to, "dbo", "t");
        assertThat(p.rows("SELECT SUM(rows_inserted), SUM(rows_updated) FROM ctsync.ctsync_log"))
                .containsExactly("4001|0");
    }

    @ParameterizedTest
    @EnumSource(Layout.class)
    void aConnectionThatIsLostDuringAWriteCommitsNoOffsetAndIsReplaced(Layout layout) throws SQLException {
        open(layout, Destination.POSTGRES);
        // A publication writes only at its checkpoints.
        for (int part = 0; part < 4; part++) {
            send("INSERT t SELECT n + " + part * 900 + ", 'v' FROM " + numbers(900));
        }
        TopicPartition rows = rows();
        Map<TopicPartition, OffsetAndMetadata> consumed = Map.of(rows, new OffsetAndMetadata(p.topics.end(rows)));
        Map<TopicPartition, OffsetAndMetadata> before = p.sink.preCommit(consumed);
        try (Connection blocker = p.to.connect();
                Statement statement = blocker.createStatement()) {
            statement.execute("BEGIN; LOCK TABLE dbo.t");
            for (int poll = 0; poll < 4; poll++) {
                p.sink.put(p.sink.fetch(List.of(rows), POLL));
            }
            Pipeline.patiently()
                    .until(() -> !p.to.query(
                                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                            .isEmpty());
        }
        assertThat(before).containsAllEntriesOf(p.sink.preCommit(consumed));
        deliverAll();
        Tables.assertEqual(p.from, p.to, "dbo", "t");
    }

    @Test
    void aWriterThatRunsOutOfMemoryEndsTheTaskAndLosesNothing() {
        open(Layout.TABLE, Destination.POSTGRES);
        // A column that is added during a snapshot can bring a new copy.
        p.source.stop();
        p.from.execute("ALTER TABLE t ADD price decimal(9, 2)");
        p.source.start();
        p.mirror();
        send("INSERT t SELECT n, 'v', 1 FROM " + numbers(4000));
        AtomicBoolean scarce = new AtomicBoolean(true);
        BigDecimal huge = new BigDecimal("1.00") {
            @Override
            public String toPlainString() {
                if (scarce.get() && Thread.currentThread().getName().equals("ctsync-writer")) {
                    throw new OutOfMemoryError("Java heap space");
                }
                return super.toPlainString();
            }
        };
        p.topics.changes("t").get(700).getStruct("after").put("price", huge);
        assertThatThrownBy(this::deliverAll)
                .hasMessageContaining("The writer failed")
                .hasCauseInstanceOf(OutOfMemoryError.class);
        assertThat(p.rows("SELECT id FROM dbo.t")).containsExactly("0");

        scarce.set(false);
        deliverAll();
        Tables.assertEqual(p.from, p.to, "dbo", "t");
    }

    @ParameterizedTest
    @CsvSource({
        "ADD CONSTRAINT refusing CHECK (id <> 700), DROP CONSTRAINT refusing, at key (id=700)",
        "ALTER v TYPE varchar(5), ALTER v TYPE varchar(50), too long"
    })
    void aWindowOfSeveralBatchesThatAlwaysFailsInTheBackgroundEndsTheTask(String harm, String cure, String message) {
        open(Layout.PUBLICATION, Destination.POSTGRES);
        p.to.execute("ALTER TABLE dbo.t " + harm);
        p.sink.with("auto.evolve", false).close();
        send("INSERT t SELECT n, CASE WHEN n = 2900 THEN 'the longest' ELSE 'v' END FROM " + numbers(3200));
        send("INSERT t SELECT n + 3200, 'v' FROM " + numbers(4000));
        assertThatThrownBy(this::deliverAll)
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining(message);

        p.to.execute("ALTER TABLE dbo.t " + cure);
        deliverAll();
        Tables.assertEqual(p.from, p.to, "dbo", "t");
    }

    @ParameterizedTest
    @CsvSource({"TABLE, 1", "TABLE, 3000", "PUBLICATION, 1", "PUBLICATION, 3000"})
    void anErrorThatANewConnectionCuresIsRiddenOutEveryTime(Layout layout, int rows) {
        open(layout, Destination.POSTGRES);
        p.to.execute(
                "CREATE TABLE demoted (pid int)",
                "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF pg_backend_pid() IN (SELECT pid FROM demoted) THEN RAISE read_only_sql_transaction; END IF; RETURN NULL; END $$",
                "CREATE TRIGGER refuse BEFORE UPDATE ON ctsync.ctsync_offsets EXECUTE FUNCTION refuse()");
        for (int round = 0; round < 3; round++) {
            p.to.execute("INSERT INTO demoted SELECT pid FROM pg_stat_activity");
            send("INSERT t SELECT n + " + round * rows + ", 'v' FROM " + numbers(rows));
            deliverAll();
            Tables.assertEqual(p.from, p.to, "dbo", "t");
        }
    }

    @Test
    void aCommitOfOffsetsWaitsForAllThatWasTaken() {
        open(Layout.TABLE, Destination.POSTGRES);
        send("INSERT t SELECT n, 'v' FROM " + numbers(3 * POLL));
        TopicPartition rows = rows();
        for (int poll = 0; poll < 3; poll++) {
            p.sink.put(p.sink.fetch(List.of(rows), POLL));
        }
        Map<TopicPartition, OffsetAndMetadata> consumed = Map.of(rows, new OffsetAndMetadata(p.topics.end(rows)));
        assertThat(p.sink.preCommit(consumed)).isEqualTo(consumed);
        Tables.assertEqual(p.from, p.to, "dbo", "t");
    }

    @Test
    void insertedRowsThatTheDestinationHasAlreadyAreUpdated() {
        open(Layout.TABLE, Destination.POSTGRES);
        p.to.execute("INSERT INTO dbo.t VALUES (600, 'in the way')");
        p.mirror("INSERT t SELECT n, CONCAT(N'tab', CHAR(9), N'\\', n) FROM " + numbers(1000), "DELETE t WHERE id = 0");
        assertThat(p.rows("SELECT SUM(rows_updated), SUM(rows_deleted) FROM ctsync.ctsync_log"))
                .containsExactly("1|1");
    }

    @Test
    void insertedRowsMixWithUpdatesAndDeletesOfTheSameKeys() {
        open(Layout.TABLE, Destination.POSTGRES);
        send("INSERT t SELECT n, CONCAT(N'tab', CHAR(9), N'\\', n) FROM " + numbers(1000));
        send("UPDATE t SET v = NULL WHERE id < 10", "DELETE t WHERE id BETWEEN 10 AND 19");
        p.mirror();
        // The rows that went straight in have the id of their savepoint, and the updated one that of the transaction.
        assertThat(p.rows("SELECT count(*) FROM dbo.t GROUP BY xmin::text")).containsExactly("1", "990");
        assertThat(p.rows("SELECT SUM(rows_inserted), SUM(rows_updated) FROM ctsync.ctsync_log"))
                .containsExactly("991|1");
    }

    @Test
    void anUpdatedRowThatTheDestinationLacksIsInserted() {
        open(Layout.TABLE, Destination.POSTGRES);
        p.mirror("INSERT t VALUES (1, 'a')");
        p.to.execute("DELETE FROM dbo.t WHERE id = 0");
        p.mirror("UPDATE t SET v = 'b'");
        assertThat(p.rows("SELECT SUM(rows_inserted), SUM(rows_updated) FROM ctsync.ctsync_log"))
                .containsExactly("3|1");
    }
}
