package io.ctsync.e2e.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Stops;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What SQL Server hides from the sink's login isn't taken to be absent. */
class NarrowLoginTest {
    private static final String PASSWORD = "Corr3ct-Horse";
    private static final String COLUMNS = "id int PRIMARY KEY, v int";

    private final Pipeline p = new Pipeline(Destination.SQLSERVER);
    private final String login = "u_" + p.to.name();

    @BeforeEach
    void createLogin() {
        p.to.execute(
                "CREATE LOGIN " + login + " WITH PASSWORD = '" + PASSWORD + "'",
                "CREATE USER " + login + " FOR LOGIN " + login,
                "CREATE SCHEMA ctsync AUTHORIZATION " + login,
                "GRANT CREATE TABLE TO " + login);
        p.sink.with("connection.url", p.to.url(login, PASSWORD));
        p.track("t", COLUMNS, "INSERT t VALUES (1, NULL), (2, NULL)");
    }

    @AfterEach
    void close() {
        p.sink.close();
        p.to.execute("DROP LOGIN " + login);
        p.close();
    }

    @Test
    void aMoveIsLeftToTheUserWherePermissionsMayBeHidden() {
        p.to.execute("CREATE SCHEMA own AUTHORIZATION " + login, "CREATE SCHEMA other AUTHORIZATION " + login);
        p.sink.with("schema.mapping", "dbo:own");
        p.source.start();
        p.sync();
        p.to.execute("GRANT SELECT ON own.t TO public");
        p.from.execute("CREATE SCHEMA other", "ALTER SCHEMA other TRANSFER dbo.t");
        p.forget("t");

        String message = assertThrows(ConnectException.class, () -> p.until(() -> p.rows("SELECT id FROM other.t")))
                .getMessage();

        assertThat(message).contains("lacks VIEW DEFINITION");
        Stops.runAdvice(p, message);
        p.from.execute("INSERT other.t VALUES (3, 3)");
        p.until(() -> assertThat(p.rows("SELECT id FROM other.t")).containsExactly("1", "2", "3"));
    }

    @Test
    void anIndexIsNotScriptedWithoutItsHiddenFilter() {
        p.prepare("t", COLUMNS, COLUMNS);
        p.to.execute(
                "CREATE UNIQUE INDEX mine ON t (v) WHERE v IS NOT NULL",
                "GRANT SELECT, INSERT, UPDATE, DELETE ON t TO " + login);
        p.sink.with("auto.evolve", false);
        p.source.start();
        p.mirror();

        String first = Stops.after(p, "ALTER TABLE t ALTER COLUMN v bigint", "INSERT t VALUES (3, 3000000000)");
        assertThat(first).contains("GRANT VIEW DEFINITION");
        Stops.runAdvice(p, first);
        String second = Stops.after(p);

        assertThat(second).contains("index mine", "WHERE");
        p.to.execute(second.substring(second.indexOf("DROP INDEX")));
        p.mirror();
    }
}
