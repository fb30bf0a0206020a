package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.testkit.SqlServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each mistake is reported against the key to change, with its fix. */
class ValidationTest {
    private static final String PASSWORD = "Sekr3t-Horse!";

    private final Pipeline p = new Pipeline(Destination.SQLSERVER).track("t", T, "INSERT t VALUES (1, 'a')");
    private final String login = "reader_" + p.from.name();

    @BeforeEach
    void createLogin() {
        p.from.execute(
                "CREATE LOGIN " + login + " WITH PASSWORD = '" + PASSWORD + "'",
                "CREATE USER " + login + " FOR LOGIN " + login);
    }

    @AfterEach
    void close() {
        p.source.close();
        p.sink.close();
        p.from.execute("DROP LOGIN " + login);
        p.close();
    }

    @Test
    void aSoundConfigPasses() {
        assertThat(p.source
                        .with("table.include.list", " DBO.T , dbo\\..*")
                        .with("snapshot.mode", "INITIAL")
                        .validate())
                .isEmpty();
        assertThat(p.sink.validate()).isEmpty();
    }

    @Test
    void anUnreachableServer() throws IOException {
        int closedPort;
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closedPort = socket.getLocalPort();
        }
        assertError(
                p.source
                        .with(
                                "connection.url",
                                "jdbc:sqlserver://127.0.0.1:" + closedPort + ";loginTimeout=1;user=u;password="
                                        + PASSWORD)
                        .validate(),
                "connection.url",
                "host, port");
        assertError(
                p.sink.with(
                                "connection.url",
                                "jdbc:postgresql://127.0.0.1:" + closedPort + "/d?user=u&password=" + PASSWORD)
                        .validate(),
                "connection.url",
                "host, port");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:mysql://127.0.0.1/d?password=%s",
                "jdbc:sqlserver://u:%s@127.0.0.1",
                "jdbc:postgresql://u:%s@127.0.0.1/d",
                "jdbc:postgresql://u:%s;x@127.0.0.1/d",
                "jdbc:sqlserver://127.0.0.1:x;password=%s",
                "jdbc:sqlserver://127.0.0.1;password={%s",
                "jdbc:postgresql://127.0.0.1/d;password=%s"
            })
    void aMalformedUrl(String url) {
        assertError(p.source.with("connection.url", url.formatted(PASSWORD)).validate(), "connection.url", "URL");
        assertError(p.sink.with("connection.url", url.formatted(PASSWORD)).validate(), "connection.url", "URL");
    }

    @Test
    void aWrongLogin() {
        assertError(
                p.source.with("connection.url", p.from.url("nobody", PASSWORD)).validate(),
                "connection.url",
                "refused the login");
        p.source
                .with("connection.url", p.from.jdbcUrl().withoutCredentials().text())
                .with("connection.user", "nobody")
                .with("connection.password", PASSWORD);
        assertThat(p.source.validate())
                .containsOnlyKeys("connection.user", "connection.password")
                .asString()
                .doesNotContain(PASSWORD);
    }

    @Test
    void aWrongOrMissingDatabase() {
        assertError(
                p.source
                        .with(
                                "connection.url",
                                p.from.jdbcUrl().withDatabase("nowhere").text())
                        .validate(),
                "connection.url",
                "can't be opened");
        assertThat(p.source
                        .with("connection.url", SqlServer.shared().url())
                        .validate()
                        .get("connection.url"))
                .singleElement()
                .asString()
                .contains("databaseName");
        assertError(
                p.sink.with("connection.url", SqlServer.shared().url()).validate(), "connection.url", "databaseName");
    }

    @Test
    void theSuggestedStatementsTakeABareDatabaseToAValidOne() {
        p.to.execute("CREATE TABLE t (id int PRIMARY KEY)", "ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION OFF");
        Map<String, List<String>> errors = p.source
                .with("connection.url", p.to.url())
                .with("table.include.list", "dbo.t")
                .validate();
        assertThat(errors).containsOnlyKeys("connection.url", "table.include.list");
        assertThat(errors.get("connection.url")).hasSize(2);

        Stream.of("connection.url", "table.include.list")
                .flatMap(key -> errors.get(key).stream())
                .forEach(error -> p.to.execute(error.substring(error.indexOf("ALTER "))));
        assertThat(p.source.validate()).isEmpty();
    }

    @Test
    void patternsThatMatchNothing() {
        assertError(
                p.source.with("table.include.list", "dbo.t, dbo.typo").validate(),
                "table.include.list",
                "dbo.typo: There is no such table");
        assertError(
                p.source
                        .with("table.include.list", "")
                        .with("column.exclude.list", "dbo.t.typo")
                        .validate(),
                "column.exclude.list",
                "matches no column");
        assertError(p.source.with("column.exclude.list", "dbo.t.id").validate(), "column.exclude.list", "primary key");
        assertError(
                p.source
                        .with("column.exclude.list", "")
                        .with("table.exclude.list", ".*")
                        .validate(),
                "table.exclude.list",
                "no tracked table");
        assertError(
                p.source.with("table.exclude.list", "dbo.typo").validate(), "table.exclude.list", "matches no table");
    }

    @ParameterizedTest
    @ValueSource(strings = {"table.include.list", "table.exclude.list", "column.exclude.list"})
    void aPatternThatWouldNeverFinishIsRefusedByValidationAndByTheConnector(String key) {
        p.track("a_table_with_a_name_of_ordinary_length", T);
        assertError(p.source.with(key, "(.*){20}x").validate(), key, "takes too long");
        assertThatThrownBy(() -> {
                    throw p.source.unvalidated().start().awaitFailure();
                })
                .hasMessageContainingAll(key, "takes too long");
    }

    @Test
    void badFilters() {
        assertError(p.source.with("row.filter.dbo.t", "typo = 1").validate(), "row.filter.dbo.t", "typo");
        assertError(
                p.source
                        .with("row.filter.dbo.t", "1 = 1); DROP TABLE t; SELECT (1")
                        .validate(),
                "row.filter.dbo.t",
                "one condition");
        assertError(
                p.source
                        .with("row.filter.dbo.t", "")
                        .with("row.filter.dbo.typo", "id = 1")
                        .validate(),
                "row.filter.dbo.typo",
                "No replicated table");
    }

    @Test
    void toleratingErrorsWouldLoseChanges() {
        assertError(p.source.with("errors.tolerance", "all").validate(), "errors.tolerance", "none");
        assertThatThrownBy(() -> p.source.unvalidated().start()).hasMessageContainingAll("errors.tolerance", "none");
    }

    @ParameterizedTest
    @CsvSource({"SELECT, VIEW CHANGE TRACKING", "VIEW CHANGE TRACKING, SELECT"})
    void aMissingPermissionIsNamedByValidationAndByTheTask(String granted, String missing) {
        p.from.execute("GRANT " + granted + " ON dbo.t TO " + login);
        p.source.with("connection.url", p.from.url(login, PASSWORD));

        assertError(p.source.validate(), "connection.user", grant(missing));
        assertThat(p.source.unvalidated().start().awaitFailure()).hasMessageContaining(grant(missing));
        assertThat(p.topics.changes("t")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT", "VIEW CHANGE TRACKING", "SELECT, VIEW CHANGE TRACKING"})
    void aPermissionLostMidRunStopsTheTaskAndCausesNoReload(String lost) {
        p.from.execute(grant("SELECT, VIEW CHANGE TRACKING"));
        p.source.with("connection.url", p.from.url(login, PASSWORD)).start();
        p.mirror();
        p.from.execute("REVOKE " + lost + " ON dbo.t FROM " + login, "UPDATE t SET v = 'b'");
        assertThat(p.source.awaitFailure()).hasMessageContaining(grant(lost));

        p.from.execute(grant(lost));
        p.source.restart();
        p.mirror();
        assertThat(p.topics.transcript("t")).containsExactly("r id=1 v=a", "u id=1 v=b");
    }

    @Test
    void grantsOnTheSentColumnsAreEnough() {
        p.from.execute("GRANT SELECT ON dbo.t (id) TO " + login, grant("VIEW CHANGE TRACKING"));
        p.source.with("connection.url", p.from.url(login, PASSWORD)).with("column.exclude.list", "dbo.t.v");
        assertThat(p.source.validate()).isEmpty();
        p.source.start().catchUp("t");

        assertThat(p.topics.transcript("t")).containsExactly("r id=1");
    }

    @Test
    void theSinksSuggestedRolesAreEnoughToMirror() {
        p.to.execute("CREATE USER " + login + " FOR LOGIN " + login);
        String error = p.sink.with("connection.url", p.to.url(login, PASSWORD))
                .validate()
                .get("connection.user")
                .get(0);
        p.to.execute(error.substring(error.indexOf("ALTER ROLE")));

        assertThat(p.sink.validate()).isEmpty();
        p.source.start();
        p.mirror();
    }

    @Test
    void theSinksOwnSchemaNeedsNoRightToMakeForeignKeys() {
        p.to.execute(
                "CREATE USER " + login + " FOR LOGIN " + login,
                "CREATE SCHEMA st",
                "GRANT CREATE TABLE TO " + login,
                "GRANT SELECT, INSERT, UPDATE, DELETE, ALTER ON SCHEMA::st TO " + login);
        p.sink.with("connection.url", p.to.url(login, PASSWORD))
                .with("state.schema", "st")
                .with("schema.mapping", "dbo:st");
        assertThat(p.sink.validate()).isEmpty();
        p.source.start();
        p.sync();
        assertThat(p.rows("SELECT v FROM st.t")).containsExactly("a");
    }

    @Test
    void aLoginThatIsItsOwnPasswordIsNotRepeated() {
        p.source
                .with("connection.url", p.from.jdbcUrl().withoutCredentials().text())
                .with("connection.user", PASSWORD)
                .with("connection.password", PASSWORD);
        assertThat(p.source.validate()).asString().contains("CREATE LOGIN").doesNotContain(PASSWORD);
    }

    @Test
    void theLongestHeartbeatIntervalRuns() {
        p.source.with("heartbeat.interval.ms", Long.MAX_VALUE).start();
        p.mirror();
        p.mirror("UPDATE t SET v = 'b'");
    }

    @Test
    void malformedSinkNames() {
        assertError(p.sink.with("table.mapping", "t:u").validate(), "table.mapping", "schema.table:schema.table");
        assertError(
                p.sink.with("table.mapping", "")
                        .with("table.name.format", "${table}")
                        .validate(),
                "table.name.format",
                "source.table");
    }

    private String grant(String permissions) {
        return "GRANT " + permissions + " ON [dbo].[t] TO [" + login + "];";
    }

    private static void assertError(Map<String, List<String>> errors, String key, String text) {
        assertThat(errors).containsOnlyKeys(key);
        assertThat(errors.get(key).toString()).contains(text).doesNotContain(PASSWORD);
    }
}
