package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.testkit.SqlServer;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Lost history stops the source, and nothing else does. */
class HistoryTest {
    private final Pipeline p = new Pipeline(Destination.SQLSERVER);

    @BeforeEach
    void syncOneTable() {
        p.track("t", T, "INSERT t VALUES (1, 'a'), (2, 'b')")
                .track("busy", T)
                .source
                .start();
        p.mirror();
    }

    @AfterEach
    void close() {
        p.close();
    }

    @Test
    @Timeout(value = 90, unit = TimeUnit.MINUTES)
    void anExpiredPositionNamesTheTableTheCauseAndTheWayOut() {
        p.source.stop();

        p.from.execute("UPDATE t SET v = 'x' WHERE id = 1", "DELETE t WHERE id = 2");
        SqlServer.shared().expireHistory(p.from);

        assertThat(p.source.with("table.include.list", "dbo.t").start().awaitFailure())
                .hasMessageContainingAll("dbo.t", "cleanup removed changes", "snapshot.mode=when_needed")
                .hasMessageEndingWith("Run: ctsync resync dbo.t");
    }

    @Test
    @Timeout(value = 90, unit = TimeUnit.MINUTES)
    void aQuietTablesCommittedOffsetOutlivesTheRetention() {
        p.sync("INSERT busy VALUES (1, 'a')", "INSERT busy VALUES (2, 'b')");
        p.source.commit();
        p.source.close();
        SqlServer.shared().expireHistory(p.from);
        p.source.start();
        p.mirror("UPDATE t SET v = 'x' WHERE id = 1");

        assertThat(p.topics.transcript("t")).containsExactly("r id=1 v=a", "r id=2 v=b", "u id=1 v=x");
    }

    @Test
    void validityIsJudgedPerTable() {
        p.forget("busy");
        p.source.stop();
        p.from.execute("INSERT busy VALUES (1, 'a')", "TRUNCATE TABLE busy");
        p.source.with("table.include.list", "dbo.t").start();
        p.mirror("DELETE t WHERE id = 1");

        assertThat(p.topics.transcript("t")).containsExactly("r id=1 v=a", "r id=2 v=b", "d id=1");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "TRUNCATE TABLE t | truncated",
                "ALTER TABLE t DISABLE CHANGE_TRACKING | ALTER TABLE [dbo].[t] ENABLE CHANGE_TRACKING",
                "DROP TABLE t; CREATE TABLE t (id int PRIMARY KEY); ALTER TABLE t ENABLE CHANGE_TRACKING | dropped and created again"
            })
    void historyLostWhileStoppedIsNoticedAlthoughTheVersionLooksValid(String statements, String cause) {
        p.source.stop();
        p.from.execute(statements.split(";"));

        assertThat(p.source.start().awaitFailure()).hasMessageContainingAll("dbo.t", cause);
    }

    @Test
    void aDroppedTableThatComesBackUntrackedIsNoticed() {
        p.forget("t");
        p.sync("DROP TABLE t", "INSERT busy VALUES (1, 'a')");
        p.sync("INSERT busy VALUES (2, 'b')");
        p.from.execute("CREATE TABLE t (" + T + ")");

        assertThat(p.source.awaitFailure()).hasMessageContaining("ALTER TABLE [dbo].[t] ENABLE CHANGE_TRACKING");
    }

    @Test
    void trackingTurnedOffWhileRunningIsNoticed() {
        p.from.execute("ALTER TABLE t DISABLE CHANGE_TRACKING");

        assertThat(p.source.awaitFailure()).hasMessageContainingAll("turned off", "dbo.t");
    }

    @Test
    void trackingTurnedOffAndOnForTheDatabaseIsNoticed() {
        p.mirror("INSERT t VALUES (3, 'c')");
        p.source.stop();
        p.from.execute(Loss.DATABASE_OFF_AND_ON.statements(p.from, "busy"));
        assertThat(p.source.start().awaitFailure()).hasMessageContainingAll("history is lost", "turned off and on");
    }

    @Test
    void aReadOnlyDatabaseGetsOneErrorAndNoCopy() {
        p.source.stop();
        int sent = p.topics.all().size();
        p.from.execute("ALTER DATABASE CURRENT SET READ_ONLY WITH ROLLBACK IMMEDIATE");
        p.source.with("snapshot.mode", "when_needed");
        assertThat(p.source.validate())
                .containsOnlyKeys("connection.url")
                .extractingByKey("connection.url")
                .asInstanceOf(InstanceOfAssertFactories.LIST)
                .singleElement()
                .asString()
                .contains("primary");
        assertThat(p.source.unvalidated().start().awaitFailure()).hasMessageContaining("read-only");
        assertThat(p.topics.all()).hasSize(sent);
        p.from.execute("ALTER DATABASE CURRENT SET READ_WRITE WITH ROLLBACK IMMEDIATE");
    }
}
