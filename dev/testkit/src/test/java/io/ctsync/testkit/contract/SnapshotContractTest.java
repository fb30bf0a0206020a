package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotContractTest extends Contract {
    private static final String BEGIN = "SET TRANSACTION ISOLATION LEVEL SNAPSHOT; BEGIN TRAN";
    private static final String FIRST_READ = "SELECT TOP (1) id FROM t";

    @Test
    void aSnapshotStartsAtTheFirstReadNotAtBegin() {
        Sql reader = connect();
        reader.run(BEGIN);
        sql.run("INSERT t VALUES (1, 'before the first read')");
        reader.run(FIRST_READ);
        sql.run("INSERT t VALUES (2, 'after it')");

        assertThat(reader.rows("SELECT id FROM t")).containsExactly("1");
    }

    @Test
    void versionsChangesAndEveryTableAgreeInsideASnapshot() {
        sql.run(
                "CREATE TABLE other (k varchar(5) PRIMARY KEY, n int)",
                "INSERT other VALUES ('a', 1), ('b', 1)",
                "INSERT t VALUES (1, 'a')");
        Sql reader = connect();
        reader.run(BEGIN, FIRST_READ);
        sql.run("DELETE t", "UPDATE other SET n = 2", "DELETE other WHERE k = 'b'", "INSERT other VALUES ('c', 3)");

        assertThat(reader.version()).isEqualTo(1);
        assertThat(changes(reader, 0)).containsExactly("I|1");
        assertThat(reader.rows("SELECT k, n FROM other WHERE k >= 'a' ORDER BY k"))
                .containsExactly("a|1", "b|1");
        reader.run("COMMIT");
        assertThat(changes(reader, 0)).containsExactly("D|1");
    }

    @Test
    void replayingEachSnapshotsChangesLosesNothingUnderConcurrentWriters() {
        sql.run(
                "CREATE TABLE account (k varchar(5) PRIMARY KEY, balance int)",
                "ALTER TABLE account ENABLE CHANGE_TRACKING",
                "INSERT account VALUES ('0', 0), ('1', 0), ('2', 0), ('3', 0)");
        CompletableFuture<?> writers = CompletableFuture.allOf(transfers(0, 1), transfers(1, 2), transfers(2, 3));
        Map<String, Integer> replica = new HashMap<>();
        long since = 0;
        for (boolean last = false; !last; ) {
            last = writers.isDone();
            sql.run(BEGIN, FIRST_READ);
            long upTo = sql.version();
            sql.rows(
                            "SELECT a.k, a.balance FROM CHANGETABLE(CHANGES account, ?) AS c JOIN account AS a ON a.k = c.k",
                            since)
                    .forEach(row -> replica.put(row.substring(0, 1), Integer.valueOf(row.substring(2))));
            sql.run("COMMIT");
            since = upTo;
            assertThat(replica.values().stream().mapToInt(Integer::intValue).sum())
                    .isZero();
        }

        writers.join();
        assertThat(replica).isEqualTo(Map.of("0", -50, "1", 0, "2", 0, "3", 50));
    }

    private CompletableFuture<?> transfers(int from, int to) {
        Sql writer = connect();
        String transfer = "BEGIN TRAN; UPDATE account SET balance -= 1 WHERE k = '" + from + "';"
                + " UPDATE account SET balance += 1 WHERE k = '" + to + "'; COMMIT";
        return CompletableFuture.runAsync(
                () -> writer.run(Collections.nCopies(50, transfer).toArray(String[]::new)),
                task -> new Thread(task).start());
    }

    @Test
    void aSnapshotReaderNeitherWaitsForAWriterNorSeesIt() {
        sql.run("INSERT t VALUES (1, 'a')", "BEGIN TRAN; UPDATE t SET v = 'b'");
        Sql reader = connect();
        reader.run("SET LOCK_TIMEOUT 0", BEGIN);

        assertThat(reader.row("SELECT v FROM t")).isEqualTo("a");
    }

    @Test
    void withoutAutoCommitOnlyAStatementWithATableOpensATransaction() throws SQLException {
        sql.connection().setAutoCommit(false);
        sql.run("SELECT CHANGE_TRACKING_CURRENT_VERSION()");
        assertThat(sql.row("SELECT @@TRANCOUNT")).isEqualTo("0");
        sql.run(FIRST_READ);
        assertThat(sql.row("SELECT @@TRANCOUNT")).isEqualTo("1");
        sql.connection().commit();
        sql.run("BEGIN TRAN");
        assertThat(sql.row("SELECT @@TRANCOUNT")).isEqualTo("2");
    }

    @Test
    void aDatabaseThatAllowsNoSnapshotsSaysSoAtTheFirstRead() {
        sql.run("ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION OFF", BEGIN);

        assertThat(sql.error(FIRST_READ)).isEqualTo(3952);
    }

    @Test
    void aStartedTransactionCannotBecomeASnapshot() {
        sql.run("BEGIN TRAN", FIRST_READ, "SET TRANSACTION ISOLATION LEVEL SNAPSHOT");

        assertThat(sql.error(FIRST_READ)).isEqualTo(3951);
    }

    @Test
    void writingARowThatChangedSinceTheSnapshotAbortsIt() {
        sql.run("INSERT t VALUES (1, 'a')");
        Sql writer = connect();
        writer.run(BEGIN, FIRST_READ);
        sql.run("UPDATE t SET v = 'b'");

        assertThat(writer.error("UPDATE t SET v = 'c'")).isEqualTo(3960);
        assertThat(writer.row("SELECT @@TRANCOUNT")).isEqualTo("0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ALTER TABLE t ADD extra int", "TRUNCATE TABLE t"})
    void ddlSinceTheSnapshotBeganFailsTheNextRead(String ddl) {
        sql.run("CREATE TABLE other (id int PRIMARY KEY)", "INSERT t VALUES (1, 'a')");
        Sql reader = connect();
        reader.run(BEGIN, "SELECT id FROM other");
        sql.run(ddl);

        assertThat(reader.error(FIRST_READ)).isEqualTo(3961);
    }
}
