package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static io.ctsync.e2e.harness.Pipeline.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.testkit.SqlServer;
import io.ctsync.testkit.UncheckedSqlException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** With when_needed, lost history brings a new copy of just that table, and the rows that vanished go. */
class RecopyTest {
    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    private void start(Layout layout, Destination destination) {
        p = layout.pipeline(destination)
                .track("t", "id int PRIMARY KEY, v nvarchar(50), legacy int NOT NULL DEFAULT 0")
                .track("other", T, "INSERT other VALUES (1, 'a')");
        p.from.execute("INSERT t (id, v) VALUES (1, 'a'), (2, 'b')");
        p.source.with("snapshot.mode", "when_needed").start();
        p.mirror();
    }

    @ParameterizedTest
    @EnumSource
    void everyLossIsMendedWhileRunning(Layout layout) {
        for (Loss loss : Loss.values()) {
            start(layout, Destination.values()[(loss.ordinal() + layout.ordinal()) % 2]);
            p.from.execute(loss.statements(p.from, "other"));
            p.mirror();
            assertThat(p.rows("SELECT id, v FROM dbo.t")).as("after %s", loss).containsExactly("9|after");
            if (loss != Loss.DATABASE_OFF_AND_ON) {
                assertThat(p.topics.transcript("other")).containsExactly("r id=1 v=a");
            }
            p.close();
        }
    }

    @ParameterizedTest
    @MethodSource("io.ctsync.e2e.harness.Layout#everywhere")
    @Timeout(value = 90, unit = TimeUnit.MINUTES)
    void anExpiredPositionEndsInACopyThatRemovesVanishedRows(Layout layout, Destination destination) {
        start(layout, destination);
        p.source.stop();
        p.from.execute("UPDATE t SET v = 'x' WHERE id = 1", "DELETE t WHERE id = 2");
        SqlServer.shared().expireHistory(p.from);
        p.source.start();
        p.mirror();
        assertThat(p.rows("SELECT rows_deleted FROM ctsync.ctsync_log WHERE status = 'SWEPT' AND table_name = 'dbo.t'"))
                .containsExactly("1");
    }

    @ParameterizedTest
    @EnumSource
    void aTruncateIsNoticedEvenIfNoVersionWasEverDrawn(Layout layout) {
        p = layout.pipeline(Destination.POSTGRES);
        p.from.execute(
                "CREATE TABLE t (" + T + ")", "INSERT t VALUES (1, 'a')", "ALTER TABLE t ENABLE CHANGE_TRACKING");
        p.source.start().catchUp("t");
        p.sink.drain();
        p.source.stop();
        p.from.execute("TRUNCATE TABLE t", "ALTER TABLE t ADD n int NOT NULL DEFAULT 0");
        p.source.start();
        assertThat(p.source.awaitFailure()).hasMessageContaining("truncated");

        p.source.stop();
        p.from.execute("INSERT t (id) VALUES (2)");
        p.source.with("snapshot.mode", "when_needed").start();
        p.until(() -> assertThat(p.rows("SELECT id FROM dbo.t")).containsExactly("2"));
    }

    @ParameterizedTest
    @MethodSource("io.ctsync.e2e.harness.Layout#everywhere")
    void aCopyThatFailsHalfwayDeletesNothing(Layout layout, Destination destination) {
        p = layout.pipeline(destination).track("t", T, "INSERT t SELECT n, 'old' FROM " + numbers(100));
        p.source.start();
        p.mirror();
        p.source.markForCopy("t");
        p.from.execute("DELETE t WHERE id > 90", "UPDATE t SET v = 'new'");
        p.source.with("incremental.snapshot.chunk.size", 5).inStep().start();
        p.source.pollUntil(() -> p.topics.changes("t").size() == 111);
        p.source.stop();
        p.sink.drain();
        assertThat(p.rows("SELECT id FROM dbo.t")).hasSize(100);
        assertThat(p.rows("SELECT id FROM dbo.t WHERE v = 'new'")).hasSizeBetween(10, 11);

        p.source
                .with("incremental.snapshot.chunk.size", 100)
                .with("max.queue.size.in.bytes", 1_000_000)
                .start();
        p.mirror();
        assertThat(p.rows("SELECT SUM(rows_inserted), SUM(rows_deleted) FROM ctsync.ctsync_log"))
                .containsExactly("100|10");
    }

    @ParameterizedTest
    @MethodSource("io.ctsync.e2e.harness.Layout#everywhere")
    void aRestoredDatabaseIsNoticedAlthoughItsVersionLooksValid(Layout layout, Destination destination) {
        p = layout.pipeline(destination).track("t", "id varchar(9) PRIMARY KEY, v int");
        write(1, 10, 1);
        p.source.start();
        p.mirror();
        p.source.stop();
        // A database of the same name with another history, which is what a restore leaves.
        p.from.recreate();
        p.from.enableChangeTracking();
        p.track("t", "id varchar(9) PRIMARY KEY, v int");
        write(4, 16, 2);
        assertThat(p.source.start().awaitFailure()).hasMessageContainingAll("dbo.t", "restored");

        p.source.with("snapshot.mode", "when_needed").restart();
        p.until(() -> Tables.assertEqual(p.from, p.to, "dbo", "t"));
        p.source.restart();
        p.mirror("UPDATE t SET v = 3");
    }

    @ParameterizedTest
    @EnumSource
    void aVersionThatWentBackIsAcceptedAfterTheCopy(Layout layout) {
        p = layout.pipeline(Destination.POSTGRES).track("t", "id varchar(9) PRIMARY KEY, v int");
        write(1, 10, 1);
        p.source.with("snapshot.mode", "when_needed").start();
        p.mirror();
        p.source.stop();
        p.from.recreate();
        p.from.enableChangeTracking();
        p.track("t", "id varchar(9) PRIMARY KEY, v int");
        write(1, 2, 2);
        p.source.start();
        p.until(() -> Tables.assertEqual(p.from, p.to, "dbo", "t"));
        p.mirror("UPDATE t SET v = 3");
    }

    @ParameterizedTest
    @EnumSource
    void aPublicationsConstraintsOutlastTheSweep(Destination destination) {
        p = new Pipeline(destination)
                .published()
                .track("parent", "id int PRIMARY KEY, code int NOT NULL UNIQUE", "INSERT parent VALUES (1, 7)")
                .track("child", "id int PRIMARY KEY, parent int REFERENCES parent", "INSERT child VALUES (1, 1)");
        p.source.with("verification.interval.ms", 3_600_000).start();
        p.mirror();
        p.source.markForCopy("parent").markForCopy("child");
        p.from.execute("DELETE child", "DELETE parent", "INSERT parent VALUES (2, 7)", "INSERT child VALUES (2, 2)");
        p.source.start();
        p.mirror();
        assertThatThrownBy(() -> p.to.execute("INSERT INTO dbo.child VALUES (3, 1)"))
                .isInstanceOf(UncheckedSqlException.class);
        assertThatThrownBy(() -> p.to.execute("INSERT INTO dbo.parent VALUES (3, 7)"))
                .isInstanceOf(UncheckedSqlException.class);
        assertThat(p.rows("SELECT status FROM ctsync.ctsync_log WHERE status IN ('OK', 'MISMATCH')"))
                .containsExactly("OK", "OK", "OK", "OK");
    }

    /** One version per row. */
    private void write(int first, int last, int value) {
        p.from.execute(IntStream.rangeClosed(first, last)
                .mapToObj(i -> "INSERT t VALUES ('k" + i + "', " + value + ")")
                .toArray(String[]::new));
    }

    @Test
    void aPublicationStandsStillWhileAMemberIsUntracked() {
        start(Layout.PUBLICATION, Destination.POSTGRES);
        p.from.execute(
                "ALTER TABLE t DISABLE CHANGE_TRACKING",
                "BEGIN TRAN; UPDATE t SET v = 'new'; UPDATE other SET v = 'new'; COMMIT");
        p.source.pollUntil(() -> p.topics.changes("other").size() == 2);
        p.from.execute("INSERT other VALUES (2, 'new')");
        p.source.pollUntil(() -> p.topics.changes("other").size() == 3);
        p.sink.drain();
        assertThat(p.rows("SELECT v FROM dbo.other")).containsExactly("a");
        p.mirror("ALTER TABLE t ENABLE CHANGE_TRACKING");
    }

    @Test
    void aRecoveryForkThatBecomesReadableIsRemembered() {
        start(Layout.TABLE, Destination.POSTGRES);
        p.source.stop();
        Map<String, Object> offset = new HashMap<>(p.source.offset("t"));
        Object fork = offset.put("recovery_fork", "");
        p.source.alterOffset("t", offset);
        p.source.start();
        p.sync("INSERT other VALUES (2, 'b')");
        assertThat(p.source.offset("t").get("recovery_fork")).isEqualTo(fork).isNotEqualTo("");
    }
}
