package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.common.config.FailureMode;
import io.ctsync.common.config.SignalTopic;
import io.ctsync.e2e.harness.CapturedLog;
import io.ctsync.e2e.harness.Jmx;
import io.ctsync.e2e.harness.Layout;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** With table.failure.mode=isolate, a table that fails at the source is held while the others go on. */
class HeldTableTest extends SourceFixture {
    private static final String OVERSIZED = "REPLICATE(CAST('x' AS varchar(max)), 2000)";

    private final Jmx jmx = new Jmx("holding");
    private String user;

    @BeforeEach
    void track() {
        p.track("t", "id int PRIMARY KEY, v varchar(max)", "INSERT t VALUES (1, 'a'), (2, 'b')")
                .track("u", T, "INSERT u VALUES (1, 'a')");
        user = "u_" + p.from.name();
        p.from.execute(
                "CREATE LOGIN " + user + " WITH PASSWORD = 'Corr3ct-Horse'",
                "CREATE USER " + user + " FOR LOGIN " + user,
                "GRANT SELECT, VIEW CHANGE TRACKING ON dbo.t TO " + user,
                "GRANT SELECT, VIEW CHANGE TRACKING ON dbo.u TO " + user);
        p.source
                .clockedBy(clocks)
                .with("name", jmx.connector())
                .with("connection.url", p.from.url(user, "Corr3ct-Horse"))
                .with("max.row.bytes", 1000)
                .with(SignalTopic.SERVERS, "127.0.0.1:1")
                .with(FailureMode.KEY, "isolate");
    }

    @AfterEach
    void dropLogin() {
        p.source.close();
        p.from.execute("DROP LOGIN " + user);
    }

    private void start() {
        p.source.unvalidated().start();
        settle();
    }

    private void retry(String... first) {
        p.from.execute(first);
        pass(Duration.ofMinutes(1));
    }

    private void assertHeld(String reason) {
        assertThat((String) p.source.offset("t").get("held")).contains(reason);
        assertThat(jmx.number("streaming", "TablesHeld")).isEqualTo(1);
    }

    private void assertFreed() {
        assertThat(p.source.offset("t")).doesNotContainKeys("held", "history_lost");
        assertThat(jmx.number("streaming", "TablesHeld")).isZero();
        assertEqual("t", "u");
    }

    static Stream<Arguments> causes() {
        return Arrays.stream(Layout.values())
                .flatMap(layout -> Stream.of(
                        Arguments.of(
                                layout,
                                "UPDATE t SET v = " + OVERSIZED + " WHERE id = 2",
                                "the limit is 1000",
                                "UPDATE t SET v = 'small'"),
                        Arguments.of(
                                layout,
                                "REVOKE SELECT ON dbo.t FROM %s",
                                "lacks SELECT",
                                "GRANT SELECT ON dbo.t TO %s"),
                        Arguments.of(
                                layout,
                                "REVOKE VIEW CHANGE TRACKING ON dbo.t FROM %s",
                                "lacks VIEW",
                                "GRANT VIEW CHANGE TRACKING ON dbo.t TO %s"),
                        Arguments.of(
                                layout,
                                "REVOKE SELECT, VIEW CHANGE TRACKING ON dbo.t FROM %s",
                                "no permission",
                                "GRANT SELECT, VIEW CHANGE TRACKING ON dbo.t TO %s")));
    }

    @ParameterizedTest
    @MethodSource("causes")
    void aTableResumesWithoutACopyOnceTheCauseIsGone(Layout layout, String cause, String reason, String mend) {
        use(layout);
        start();
        try (CapturedLog log = new CapturedLog()) {
            settle(cause.formatted(user), "UPDATE t SET v = 'changed' WHERE id = 1");
            retry("INSERT u VALUES (2, 'b')");
            assertThat(log.linesWith("dbo.t is held"))
                    .singleElement()
                    .asString()
                    .contains("ERROR", reason);
        }
        assertHeld(reason);
        p.sink.drain();
        assertThat(p.rows("SELECT id FROM dbo.u")).hasSize(layout == Layout.TABLE ? 2 : 1);

        retry(mend.formatted(user));

        assertFreed();
        assertThat(copies("t")).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void lostHistoryIsHeldThroughARestartUntilASignalComes(Layout layout) {
        use(layout);
        start();
        settle("INSERT u VALUES (2, 'b')", "TRUNCATE TABLE t", "INSERT t VALUES (9, 'after')");
        p.source.stop();
        start();
        retry();
        assertHeld("Run: ctsync resync dbo.t");

        signal("t");
        settle();

        assertFreed();
    }

    @Test
    void aLossThatLeavesNoTraceIsRemembered() {
        p.from.execute("ALTER TABLE t DISABLE CHANGE_TRACKING", "DELETE t", "ALTER TABLE t ENABLE CHANGE_TRACKING");
        start();
        settle("ALTER TABLE t DISABLE CHANGE_TRACKING");
        assertHeld("turned off");
        p.source.stop();
        p.from.execute("INSERT t VALUES (3, 'unseen')", "ALTER TABLE t ENABLE CHANGE_TRACKING");

        start();
        assertHeld("history is lost");
        p.source.markForCopy("t");
        start();

        assertFreed();
    }

    @ParameterizedTest
    @EnumSource
    void whenNeededCopiesATableWhoseTrackingComesBackLate(Layout layout) {
        use(layout);
        p.source.with("snapshot.mode", "when_needed");
        start();
        settle("ALTER TABLE t DISABLE CHANGE_TRACKING", "DELETE t WHERE id = 1");
        pass(Duration.ofMinutes(15));
        assertHeld("turned off");

        retry("ALTER TABLE t ENABLE CHANGE_TRACKING");

        assertFreed();
    }

    @ParameterizedTest
    @CsvSource({"initial, 1", "no_data, 0"})
    void aTableThatIsHeldBeforeItsFirstOffsetStartsAsItsModeSays(String mode, int copies) {
        p.from.execute("REVOKE VIEW CHANGE TRACKING ON dbo.t FROM " + user);
        p.source.with("snapshot.mode", mode);
        start();
        assertHeld("lacks VIEW");
        p.source.stop();
        p.from.execute("GRANT VIEW CHANGE TRACKING ON dbo.t TO " + user);

        start();

        assertThat(p.source.offset("t")).doesNotContainKey("held").containsKey("version");
        assertThat(copies("t")).isEqualTo(copies);
    }

    @Test
    void aQueryThatTheServerRefusesHoldsOnlyItsTable() {
        p.source.with("row.filter.dbo.t", "10 / id > 0");
        start();

        settle("INSERT t VALUES (0, 'zero')", "INSERT u VALUES (2, 'b')");
        assertHeld("SQL Server refused the source");
        assertEqual("u");
        retry("DELETE t WHERE id = 0");

        assertFreed();
    }

    @Test
    void aCopyThatMissedHiddenRowsStartsOverOnceTheyShow() {
        p.from.execute(
                "INSERT t VALUES (3, 'c'), (4, 'd')",
                "CREATE FUNCTION dbo.visible(@id int) RETURNS TABLE WITH SCHEMABINDING AS RETURN SELECT 1 AS ok WHERE @id > 1 OR USER_NAME() = 'dbo'",
                "CREATE SECURITY POLICY dbo.hiding ADD FILTER PREDICATE dbo.visible(id) ON dbo.t WITH (STATE = ON)");
        start();
        int sent = p.topics.changes("t").size();
        retry();
        assertHeld("Row-level security");
        assertThat(p.topics.changes("t")).hasSize(sent);

        retry("DROP SECURITY POLICY dbo.hiding");

        assertFreed();
    }

    @Test
    void aHeldTableThatIsDroppedIsHeldNoLonger() {
        start();
        settle("INSERT u VALUES (2, 'b')", "TRUNCATE TABLE t");
        assertHeld("history is lost");

        retry("DROP TABLE t");

        assertThat(jmx.number("streaming", "TablesHeld")).isZero();
    }
}
