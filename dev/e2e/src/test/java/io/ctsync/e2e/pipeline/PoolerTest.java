package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static io.ctsync.e2e.harness.Pipeline.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.testkit.PgBouncer;
import io.ctsync.testkit.SqlServer;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** PostgreSQL behind PgBouncer in transaction mode, where each transaction may get another client's session. */
class PoolerTest {
    private Pipeline one;
    private Pipeline other;
    private PgBouncer pooler;

    @BeforeEach
    void open() {
        assumeTrue(PgBouncer.isInstalled(), "Debian's pgbouncer isn't installed");
        one = new Pipeline(Destination.POSTGRES);
        other = new Pipeline(SqlServer.shared().createDatabase(), one.to);
        pooler = new PgBouncer(one.to, 3);
        one.sink.with("connection.url", pooler.url().text()).with("window.buffer.bytes", 5000);
        other.sink
                .with("connection.url", pooler.url().text())
                .with("window.buffer.bytes", 5000)
                .with("name", "other");
    }

    @AfterEach
    void close() {
        if (pooler != null) {
            other.sink.close();
            one.close();
            other.close();
            pooler.close();
        }
    }

    @Test
    void twoPublicationsWithOpenWindowsKeepTheirOwnRows() {
        one.published().track("a", T).source.start();
        other.published().track("b", T).source.start();
        assertThat(one.sink.validate()).isEmpty();

        for (int round = 0; round < 8; round++) {
            one.from.execute("INSERT a SELECT n + " + 100 * round + ", 'a' FROM " + numbers(100));
            other.from.execute("INSERT b SELECT n + " + 100 * round + ", 'b' FROM " + numbers(100));
            one.source.catchUp("a");
            other.source.catchUp("b");
            Pipeline.patiently().until(() -> one.sink.deliver(30) & other.sink.deliver(30));
        }

        Tables.assertEqual(one.from, one.to, "dbo", "a");
        Tables.assertEqual(other.from, other.to, "dbo", "b");
        assertThat(one.sink.retries() + other.sink.retries()).isZero();
        assertNothingIsLeftInTheSessions();
    }

    @Test
    void aWindowThatADeferredConstraintRefusesAtItsCommitIsTriedAgainInItsSession() {
        one.published().track("a", T, "INSERT a VALUES (1, 'x')").source.start();
        one.mirror();
        one.to.execute(
                "CREATE TABLE notes (a int REFERENCES dbo.a DEFERRABLE INITIALLY DEFERRED)",
                "INSERT INTO notes VALUES (1)");

        assertThatThrownBy(() -> one.sync("DELETE a")).hasMessageContaining("notes_a_fkey");
        one.to.execute("DELETE FROM notes");
        one.mirror();
        assertNothingIsLeftInTheSessions();
    }

    @Test
    void theTableLayoutNamesABadRowAndResumes() {
        one.track("a", T).source.start();
        one.mirror();
        one.to.execute("ALTER TABLE dbo.a ADD CONSTRAINT refusing CHECK (id <> 7)");

        assertThatThrownBy(() -> one.sync("INSERT a SELECT n, 'a' FROM " + numbers(600)))
                .hasMessageContaining("at key (id=7)");
        one.to.execute("ALTER TABLE dbo.a DROP CONSTRAINT refusing");
        one.mirror();
        assertNothingIsLeftInTheSessions();
    }

    private void assertNothingIsLeftInTheSessions() {
        for (int session = 0; session < 3; session++) {
            assertThat(
                            pooler.query(
                                    "SELECT current_setting('lock_timeout'), (SELECT count(*) FROM pg_class WHERE relnamespace = pg_my_temp_schema()), (SELECT count(*) FROM pg_prepared_statements)"))
                    .containsExactly(List.of("0", 0L, 0L));
        }
    }
}
