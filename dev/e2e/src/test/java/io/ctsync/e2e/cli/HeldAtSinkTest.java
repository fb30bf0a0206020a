package io.ctsync.e2e.cli;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Jmx;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What the destination refuses holds one table, and blocks nothing once it is obsolete. */
class HeldAtSinkTest extends HealthFixture {
    private static final String REFUSE = "ALTER TABLE dbo.t ADD CONSTRAINT refusing CHECK (v <> 'bad')";
    private static final String BAD_ROW = "UPDATE t SET v = 'bad' WHERE id = 1";

    private void startWithTwoTables(Layout layout, Destination destination, String failureMode) {
        start(layout, destination);
        p.track("u", T, "INSERT u VALUES (1, 'a')").mirror();
        sink("table.failure.mode", failureMode);
        p.sink.close();
    }

    private void stopOnABadRow(Layout layout, Destination destination) {
        startWithTwoTables(layout, destination, "fail");
        p.to.execute(REFUSE);
        assertThatThrownBy(() -> p.sync(BAD_ROW)).hasMessageContaining("refusing");
        assertThat(p.rows("SELECT detail FROM ctsync.ctsync_log WHERE status = 'FAILED'"))
                .singleElement()
                .asString()
                .contains("refusing");
    }

    @ParameterizedTest
    @EnumSource
    void oneTableIsHeldWhileTheOthersGoOnAndResumesByItself(Destination destination) {
        startWithTwoTables(Layout.TABLE, destination, "isolate");
        p.to.execute(REFUSE);
        p.sync(BAD_ROW, "UPDATE u SET v = 'b'");
        p.sink.round();
        p.sync("UPDATE u SET v = 'c'");
        assertThat(p.rows("SELECT v FROM dbo.u")).containsExactly("c");
        assertUnhealthy("is held at the sink", "refusing");
        assertThat(status().out()).doesNotContain("estart the task");
        assertThat(new Jmx("sink").number("sink", "TablesHeld")).isEqualTo(1);
        assertThat(p.rows("SELECT status FROM ctsync.ctsync_log WHERE status = 'HELD'"))
                .hasSize(1);

        p.sink.close();
        p.sync();
        assertUnhealthy("is held at the sink");
        p.to.execute("ALTER TABLE dbo.t DROP CONSTRAINT refusing");
        p.sink.round();
        p.mirror();
        assertHealthy();
        assertThat(new Jmx("sink").number("sink", "TablesHeld")).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aPublicationIsHeldAsAWhole(Destination destination) {
        startWithTwoTables(Layout.PUBLICATION, destination, "isolate");
        p.to.execute(REFUSE);
        p.sync("BEGIN TRAN; " + BAD_ROW + "; UPDATE u SET v = 'b'; COMMIT");
        p.sink.round();
        assertThat(p.rows("SELECT v FROM dbo.u")).containsExactly("a");
        assertUnhealthy("The topic p.all is held at the sink");
        p.sync("UPDATE t SET v = 'good' WHERE id = 1");
        p.sink.round();
        p.mirror();
        assertHealthy();
    }

    @ParameterizedTest
    @EnumSource
    void aTableWithTheWrongKeyDoesNotHoldTheControlTopic(Destination destination) {
        startWithTwoTables(Layout.TABLE, destination, "isolate");
        p.prepare("w", "other int PRIMARY KEY", "other int PRIMARY KEY");
        p.track("w", T).sync();
        p.track("x", T).sync();
        assertThat(p.rows("SELECT id FROM dbo.x")).isEmpty();
        assertUnhealthy("The table dbo.w has no column id");
        assertThat(p.rows("SELECT table_name FROM ctsync.ctsync_log WHERE status = 'HELD'"))
                .singleElement()
                .asString()
                .endsWith("dbo.w");
        p.to.execute("DROP TABLE dbo.w");
        p.sink.round();
        assertHealthy();
        assertThat(p.rows("SELECT id FROM dbo.w")).isEmpty();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aRowThatWasMendedAtTheSourceBlocksNoLonger(Layout layout, Destination destination) {
        stopOnABadRow(layout, destination);
        p.mirror("UPDATE t SET v = 'good' WHERE id = 1");
        assertHealthy();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aRecordThatACopyHasReplacedBlocksNoLonger(Layout layout, Destination destination) {
        stopOnABadRow(layout, destination);
        p.source.stop();
        p.from.execute("UPDATE t SET v = 'good' WHERE id = 1");
        p.source.markForCopy("t").start();
        p.mirror();
        assertHealthy();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aTableThatTheSourceLeavesOutBlocksNoLongerAndNeedsACopyWhenItReturns(Layout layout, Destination destination) {
        stopOnABadRow(layout, destination);
        p.source.with("table.exclude.list", "dbo.t").restart();
        p.forget("t");
        p.mirror("UPDATE u SET v = 'b'");

        p.to.execute("ALTER TABLE dbo.t DROP CONSTRAINT refusing");
        p.source.with("table.exclude.list", "").restart();
        p.source.catchUp("t", "u");
        p.sync();
        p.until(() -> assertUnhealthy("passed over while the source left it out"));
        resyncMakesItEqual();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aColumnThatTheSourceLeavesOutBlocksNoLonger(Layout layout, Destination destination) {
        stopOnABadRow(layout, destination);
        p.source.with("column.exclude.list", "dbo.t.v").restart();
        p.sync("INSERT t VALUES (21, 'bad')");
        assertThat(p.rows("SELECT id FROM dbo.t")).hasSize(21);
    }

    @ParameterizedTest
    @EnumSource
    void aKeyThatPostgresCannotHoldBlocksOnlyUntilItsRowIsDeleted(Layout layout) {
        open(new Pipeline(Destination.POSTGRES))
                .track("t", "id nvarchar(9) COLLATE Latin1_General_BIN2 PRIMARY KEY", "INSERT t VALUES ('a')");
        layout(layout.name());
        p.source.start();
        p.mirror();
        assertThatThrownBy(() -> p.sync("INSERT t VALUES ('b' + NCHAR(0) + 'c')"))
                .hasMessageContaining("dbo.t");
        p.mirror("DELETE t WHERE id <> 'a'", "INSERT t VALUES ('d')");
        assertHealthy();
    }
}
