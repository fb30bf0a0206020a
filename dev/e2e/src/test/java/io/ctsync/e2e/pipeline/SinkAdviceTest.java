package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Stops;
import io.ctsync.e2e.harness.Tables;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Values that meet the user's own columns, and the errors about tables, each with its advice followed. */
class SinkAdviceTest {
    private static final String EVERYWHERE = "io.ctsync.e2e.harness.Layout#everywhere";

    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aKeyThatIsTooNarrowIsWidenedUnderItsIndexes(Layout layout, Destination destination) {
        p = layout.pipeline(destination).track("t", "id bigint PRIMARY KEY, v int", "INSERT t VALUES (1, 1)");
        p.prepare("t", "id int PRIMARY KEY, v int", "id int PRIMARY KEY, v int");
        p.to.execute(
                destination.pick("CREATE INDEX mine ON dbo.t (v, id)", "CREATE VIEW dbo.mine AS SELECT id FROM dbo.t"));
        p.source.start();
        p.mirror();

        String message = Stops.after(p, "INSERT t VALUES (3000000000, 2)");

        assertThat(message).contains("The value for the column id of dbo.t at key (id=3000000000) doesn't fit");
        Stops.runAdvice(p, message);
        p.mirror();
    }

    @ParameterizedTest
    @EnumSource
    void aTextThatIsNoJsonIsNamedByItsKey(Layout layout) {
        p = layout.pipeline(Destination.POSTGRES).track("t", T, "INSERT t VALUES (1, '[1]'), (2, ''), (3, '3')");
        p.prepare("t", "", "id int PRIMARY KEY, v jsonb");
        p.source.start();

        String message = Stops.after(p);

        assertThat(message).contains("column v of dbo.t at key (id=2) doesn't fit jsonb");
        Stops.runAdvice(p, message);
        p.mirror();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void textGoesIntoColumnsOfOtherTypes(Layout layout, Destination destination) {
        String guid = "6f9619ff-8b86-d011-b42d-00c04fc964ff";
        p = layout.pipeline(destination)
                .track(
                        "t",
                        "id char(36) PRIMARY KEY, n varchar(9), d varchar(9), b varchar(5), day varchar(10), at nvarchar(30)",
                        "INSERT t VALUES ('" + guid
                                + "', ' 42', '1.5', 'true', '2024-02-29', '2024-02-29 01:02:03.5')");
        p.prepare(
                "t",
                "id uniqueidentifier PRIMARY KEY, n int, d decimal(5,2), b bit, day date, at datetime2(3)",
                "id uuid PRIMARY KEY, n int, d numeric(5,2), b boolean, day date, at timestamp(3)");
        p.source.start();
        p.sync();
        assertThat(p.rows("SELECT n, d, b FROM dbo.t WHERE id = '" + guid
                        + "' AND day = '2024-02-29' AND at = '2024-02-29T01:02:03.500'"))
                .containsExactly("42|1.50|true");

        p.from.execute("UPDATE t SET d = '1.555'");
        String message = assertThrows(ConnectException.class, p::sync).getMessage();
        assertThat(message).contains("column d", "too many decimal places");
        Stops.runAdvice(p, message);
        p.sync();
        assertThat(p.rows("SELECT d FROM dbo.t")).containsExactly("1.555");

        p.sync("DELETE t");
        assertThat(p.rows("SELECT n FROM dbo.t")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void twoTextKeysNeverBecomeOneNumber(Destination destination) {
        p = new Pipeline(destination).track("t", "id varchar(9) PRIMARY KEY, v int", "INSERT t VALUES ('7', 1)");
        p.prepare("t", "id int PRIMARY KEY, v int", "id int PRIMARY KEY, v int");
        p.source.start();
        p.mirror();

        String message = Stops.after(p, "INSERT t VALUES ('007', 2)");

        assertThat(message).contains("(id=007)", "another key could be read as the same value");
        Stops.runAdvice(p, message);
        p.mirror();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aTableWithRowsWaitsForTheChoice(Layout layout, Destination destination) {
        p = layout.pipeline(destination).track("t", T, "INSERT t VALUES (1, 'a')");
        p.prepare("t", T, "id int PRIMARY KEY, v text");
        p.to.execute("INSERT INTO dbo.t VALUES (9, 'mine')");
        p.source.start();

        assertThat(Stops.after(p))
                .contains("wasn't empty when the sink first met it")
                .endsWith("set delete.extra.rows=true");
        p.sink.with("delete.extra.rows", true);
        p.mirror();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void twoTablesOfOneNameAreMappedApart(Layout layout, Destination destination) {
        p = layout.pipeline(destination).track("t", T, "INSERT t VALUES (1, 'a')");
        p.sink.with("table.name.format", "dbo.${source.table}");
        p.source.start();
        p.mirror();
        p.from.execute(
                "CREATE SCHEMA s",
                "CREATE TABLE s.t (" + T + ")",
                "INSERT s.t VALUES (1, 'b')",
                "ALTER TABLE s.t ENABLE CHANGE_TRACKING");
        p.source.pollUntil(() -> p.topics.changes("t").size() == 2 && p.topics.endAtCheckpoints());

        assertThat(Stops.after(p)).contains("would be written to dbo.t", "its own table with table.mapping");
        p.sink.with("table.mapping", "s.t:s.t");
        p.mirror();
        p.until(() -> Tables.assertEqual(p.from, p.to, "s", "t"));
    }

    @ParameterizedTest
    @EnumSource
    void aSinkThatIsPointedAtItsSourceIsPointedAtTheReplica(Layout layout) {
        p = layout.pipeline(Destination.SQLSERVER).track("t", T, "INSERT t VALUES (1, 'a')");
        p.sink.with("connection.url", p.from.url());
        p.source.start();

        assertThat(Stops.after(p)).contains("would overwrite its own source", "Point connection.url at the replica");
        p.sink.with("connection.url", p.to.url());
        p.mirror();
    }

    @ParameterizedTest
    @EnumSource
    void aMissingTableIsCreatedAsTold(Destination destination) {
        p = new Pipeline(destination).track("t", T, "INSERT t VALUES (1, 'a')");
        p.sink.with("auto.create", false);
        p.source.start();

        Stops.runAdvice(p, Stops.after(p));
        p.mirror();
    }

    @ParameterizedTest
    @EnumSource
    void aColumnThatNothingFeedsIsRelaxedAsTold(Destination destination) {
        p = new Pipeline(destination).track("t", T, "INSERT t VALUES (1, 'a')");
        p.prepare("t", T + ", mine int NOT NULL", "id int PRIMARY KEY, v text, mine int NOT NULL");
        p.source.start();

        Stops.runAdvice(p, Stops.after(p));
        p.mirror();
    }
}
