package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Sink;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.testkit.SqlServer;
import io.ctsync.testkit.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Tables that the user made. */
class ExistingDestinationTest {
    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    @ParameterizedTest
    @EnumSource
    void identityValuesAreKeptInAKeyAndOutsideIt(Destination destination) {
        String keyed = "id1 int IDENTITY, id2 int, fld1 varchar(10), PRIMARY KEY (id1, id2)";
        String unkeyed = "code int PRIMARY KEY, n int IDENTITY(100, 5)";
        p = new Pipeline(destination)
                .track("a", keyed, "INSERT a VALUES (1, 'gone'), (1, 'kept')", "DELETE a WHERE id1 = 1")
                .track("b", unkeyed, "INSERT b VALUES (1)");
        p.prepare("a", keyed, keyed.replace("IDENTITY", "GENERATED ALWAYS AS IDENTITY"));
        p.prepare("b", unkeyed, "code int PRIMARY KEY, n int GENERATED ALWAYS AS IDENTITY");
        p.source.start();
        p.mirror();
        p.mirror("UPDATE a SET fld1 = 'new'", "BEGIN TRAN; DELETE b; INSERT b VALUES (1); COMMIT");

        assertThat(p.rows("SELECT id1, n FROM dbo.a CROSS JOIN dbo.b")).containsExactly("2|105");
    }

    @ParameterizedTest
    @EnumSource
    void otherOrderCaseAndWidthAndExtraColumns(Destination destination) {
        p = new Pipeline(destination)
                .track(
                        "Item",
                        "Id int PRIMARY KEY, Name varchar(5), Day date, Qty smallint",
                        "INSERT Item VALUES (1, 'a', '2024-01-02', 3)");
        p.prepare(
                "item",
                "qty decimal(9,2), extra int NOT NULL DEFAULT 9, twice AS id * 2, day datetime2(0), name nvarchar(max), id bigint PRIMARY KEY",
                "qty numeric(9,2), extra int NOT NULL DEFAULT 9, twice bigint GENERATED ALWAYS AS (id * 2) STORED, day timestamp, name text, id bigint PRIMARY KEY");
        p.source.start();
        p.sync();
        p.to.execute("UPDATE dbo.item SET extra = 10");
        p.sync("UPDATE Item SET Name = 'b'");

        assertThat(p.rows("SELECT * FROM dbo.item")).containsExactly("3.00|10|2|2024-01-02T00:00|b|1");
    }

    @ParameterizedTest
    @EnumSource
    void generatedColumnsAreSkippedInALikeTableAndStoredInAPlainOne(Destination destination) {
        String columns =
                "id int PRIMARY KEY, v int, rv rowversion, since datetime2(6) GENERATED ALWAYS AS ROW START HIDDEN, until datetime2(6) GENERATED ALWAYS AS ROW END HIDDEN, PERIOD FOR SYSTEM_TIME (since, until)";
        String create = "CREATE TABLE dbo.t (" + columns + ") WITH (SYSTEM_VERSIONING = ON)";
        p = new Pipeline(destination);
        p.from.execute(create, "ALTER TABLE t ENABLE CHANGE_TRACKING", "INSERT t (id, v) VALUES (1, 1), (2, 2)");
        try (TestDatabase alike = SqlServer.shared().createDatabase();
                Sink second = new Sink(alike, p.topics)) {
            alike.execute(create);
            p.source.start().catchUp("t");
            second.drain();
            p.from.execute("UPDATE t SET v = 3 WHERE id = 1", "DELETE t WHERE id = 2");
            p.source.catchUp("t");
            second.drain();
            p.sink.drain();

            assertThat(alike.query("SELECT id, v FROM t")).containsExactly(List.of(1, 3));
            Tables.assertEqual(p.from, p.to, "dbo", "t");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "SQLSERVER | nvarchar(9)  | N'abc  '                  | nvarchar(3)",
                "POSTGRES  | nvarchar(9)  | N'abc  '                  | varchar(3)",
                "SQLSERVER | nvarchar(9)  | N'ж'                      | varchar(9)",
                "SQLSERVER | varchar(3)   | N'ééé'                    | varchar(3) COLLATE Latin1_General_100_CI_AS_SC_UTF8",
                "SQLSERVER | decimal(9,3) | 1.005                     | decimal(9,2)",
                "POSTGRES  | decimal(9,3) | 1.005                     | numeric(9,2)",
                "POSTGRES  | bigint       | 2147483648                | int",
                "SQLSERVER | float        | 0.1                       | real",
                "SQLSERVER | datetime2(3) | '2024-01-01T00:00:00.001' | datetime",
                "POSTGRES  | datetime2(3) | '2024-01-01T00:00:00.001' | timestamp(0)",
                "SQLSERVER | int          | NULL                      | int NOT NULL",
                "POSTGRES  | int          | NULL                      | int NOT NULL"
            })
    void aValueThatDoesNotFitStopsTheSinkUntilTheSuggestedStatementIsRun(
            Destination destination, String type, String value, String narrow) {
        p = new Pipeline(destination).track("t", "id int PRIMARY KEY, v " + type, "INSERT t VALUES (7, " + value + ")");
        p.prepare("t", "id int PRIMARY KEY, v " + narrow, "id int PRIMARY KEY, v " + narrow);
        p.source.start();

        String message = org.assertj.core.api.Assertions.catchThrowable(p::sync).getMessage();
        assertThat(message).contains("column v of dbo.t at key (id=7)");
        p.to.execute(message.substring(message.indexOf("ALTER TABLE")));
        p.mirror();
    }

    @ParameterizedTest
    @EnumSource
    void aRequiredColumnThatNothingFeedsIsReportedBeforeAnyWrite(Destination destination) {
        p = new Pipeline(destination).track("t", "id int PRIMARY KEY");
        p.prepare("t", "id int PRIMARY KEY, extra int NOT NULL", "id int PRIMARY KEY, extra int NOT NULL");
        p.source.start();

        assertThatThrownBy(p::sync).hasMessageContainingAll("The column extra of dbo.t allows no NULL", "ALTER TABLE");
    }

    @ParameterizedTest
    @EnumSource
    void withoutAutoCreateTheSinkGivesTheStatement(Destination destination) {
        p = new Pipeline(destination).track("t", Pipeline.T);
        p.sink.with("auto.create", false);
        p.source.start();

        assertThatThrownBy(p::sync).hasMessageContainingAll("dbo.t doesn't exist", "CREATE TABLE");
    }

    @Test
    void anUpdateFiresNoInsertTriggerAndDrawsNoDefaultOnPostgres() {
        p = new Pipeline(Destination.POSTGRES)
                .track("t", T, "INSERT t VALUES (1, 'a')")
                .track("u", T, "INSERT u VALUES (1, 'a')");
        p.prepare("t", "", "id int PRIMARY KEY, v text");
        p.prepare("u", "", "id int PRIMARY KEY, v text, n serial");
        p.to.execute(
                "CREATE SEQUENCE inserts",
                "CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM nextval(''inserts''); RETURN NEW; END'",
                "CREATE TRIGGER tally BEFORE INSERT ON dbo.t FOR EACH ROW EXECUTE FUNCTION tally()");
        p.source.start();
        p.mirror();
        p.mirror("UPDATE t SET v = 'b'; UPDATE u SET v = 'b'");
        assertThat(p.rows("SELECT last_value FROM pg_sequences")).containsExactly("1", "1");
    }

    @ParameterizedTest
    @EnumSource
    void aNewRowTakesAUniqueValueThatAnUpdateGivesUp(Layout layout) {
        p = layout.pipeline(Destination.POSTGRES)
                .track("t", "id int PRIMARY KEY, v int NOT NULL UNIQUE", "INSERT t VALUES (5, 1)");
        p.topics.partitions(1);
        if (layout == Layout.TABLE) {
            p.prepare("t", "", "id int PRIMARY KEY, v int UNIQUE");
        }
        p.source.start();
        p.mirror();
        p.mirror("BEGIN TRAN; UPDATE t SET v = 2; INSERT t VALUES (3, 1); COMMIT");
        assertThat(p.rows("SELECT detail FROM ctsync.ctsync_log WHERE status = 'APPLIED'"))
                .containsExactly("");
    }
}
