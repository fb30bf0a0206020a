package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Jmx;
import io.ctsync.e2e.harness.Reprice;
import io.ctsync.e2e.harness.Sink;
import io.ctsync.e2e.harness.Source;
import io.ctsync.e2e.harness.SteppedClock;
import io.ctsync.e2e.harness.Tables;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Calls that cross Kafka in place of their rows, and what the sink does with them. */
class CallTest extends CallFixture {
    @ParameterizedTest
    @EnumSource(Destination.class)
    void tenThousandRowsCrossAsOneRecordAndVerificationSaysOk(Destination destination) {
        open(destination, 10_000);
        start();
        int before = p.topics.all().size();
        replicate("EXEC dbo.reprice 3.25");
        assertThat(p.topics.all().subList(before, p.topics.all().size()))
                .extracting(record -> ((Struct) record.value()).get("type"))
                .containsExactly("call", "position", "checkpoint");
        assertThat(runs()).containsExactly("dbo.reprice");
        assertEqual();
        assertThat(verify()).containsExactly("dbo.products|OK");
        assertThat(new Jmx(p.from.name()).number("streaming", "TotalNumberOfCallsSent"))
                .isEqualTo(1);

        p.source.restart();
        replicate();
        assertThat(p.topics.changes("products")).hasSize(10_000);
        assertThat(reasons()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(Destination.class)
    void callsInARowAndLaterChangesKeepTheirOrderInASinkThatIsBehind(Destination destination) {
        open(destination, 6);
        p.source.start();
        send();
        send("UPDATE products SET price = 100 WHERE id = 1");
        send(
                "EXEC dbo.reprice 10, 1",
                "EXEC dbo.reprice @percent = -5",
                "UPDATE products SET price = 7 WHERE id = 3",
                "DELETE products WHERE id = 4");
        send(CALL);
        p.sink.drain();
        assertThat(runs()).hasSize(3);
        assertThat(p.topics.transcript("products").stream().skip(6))
                .containsExactly("u id=1 category=1 price=100.00", "u id=3 category=1 price=7.00", "d id=4");
        assertEqual();
    }

    @Test
    void versionsThatOtherTablesDrewDontKeepACallFromBeingSent() {
        open(Destination.POSTGRES, 4);
        p.track("other", T);
        p.source.with("table.include.list", "dbo.products");
        start();
        replicate("INSERT other VALUES (1, 'a')");
        replicate(CALL);
        assertThat(runs()).hasSize(1);
        assertEqual();
    }

    @ParameterizedTest
    @EnumSource(Destination.class)
    void noCrashAroundACallRunsItTwice(Destination destination) {
        open(destination, 4);
        start();
        p.source.commit();
        send(CALL);
        p.source.close();
        start();
        assertEqual();

        send(CALL);
        Sink zombie = new Sink(p.to, p.topics).with("procedure.allow.list", "dbo.reprice");
        List<SinkRecord> batch = zombie.fetch(p.topics.partitions(), 100);
        p.sink.close();
        p.sink.drain();
        zombie.put(batch);
        zombie.close();
        p.sink.rewind(p.topics.partitions().get(0), 100);
        p.sink.drain();
        assertEqual();

        p.from.execute(CALL);
        clocks.stepAll();
        p.source.close();
        start();
        assertEqual();
        assertThat(runs()).hasSize(2).hasSameSizeAs(calls());
    }

    @Test
    void aCallThatTheDestinationIsPastIsSkipped() {
        open(Destination.POSTGRES, 4);
        start();
        replicate(CALL);
        p.sink.alterOffsets(Map.of(p.topics.partitions().get(0), calls().get(0).kafkaOffset() - 1));
        replicate();
        assertThat(runs()).hasSize(1);
        replicate(CALL);
        assertThat(runs()).hasSize(2);
        assertEqual();
    }

    @Test
    void aCallAmongOldAndNewRowsStopsTheSinkButTheWholeTopicCanBeReadAgain() {
        open(Destination.POSTGRES, 4);
        start();
        TopicPartition partition = p.topics.partitions().get(0);
        long beforeUpdate = p.topics.end(partition);
        replicate("UPDATE products SET price = 100 WHERE id = 1");
        replicate(CALL);
        replicate("INSERT products VALUES (9, 0, 1)", "DELETE products WHERE id = 2");
        p.sink.alterOffsets(Map.of(partition, beforeUpdate));
        assertThatThrownBy(p.sink::drain)
                .hasMessageContainingAll("call of dbo.reprice", "doesn't stand there", "Run: ctsync resync --all");
        assertThat(runs()).hasSize(1);

        p.to.execute(
                "DROP PROCEDURE dbo.reprice",
                "CREATE PROCEDURE dbo.reprice(percent numeric, category int) LANGUAGE sql AS 'UPDATE dbo.products SET price = round(price * 1.1, 2) + (SELECT count(*) - 4 FROM dbo.products)'");
        p.sink.resetOffsets();
        p.sink.drain();
        assertEqual();
    }

    @Test
    void aCallAfterSkippedChangesStopsTheSink() {
        open(Destination.POSTGRES, 4);
        start();
        send("UPDATE products SET price = 100 WHERE id = 1");
        send(CALL);
        TopicPartition partition = p.topics.partitions().get(0);
        p.sink.alterOffsets(Map.of(partition, calls().get(0).kafkaOffset() - 1));
        assertThatThrownBy(p.sink::drain).hasMessageContaining("doesn't stand there");
        assertThat(runs()).isEmpty();

        assertCallsRunAgainAfterANewCopy();
    }

    @Test
    void aCallWhoseRowsAReplacedTaskSentStopsTheSink() {
        open(Destination.POSTGRES, 4);
        start();
        p.source.with("calls.enabled", false).with("max.batch.size", 1).stop();
        start();
        SteppedClock.Group successors = new SteppedClock.Group();
        try (Source successor = p.source
                .twin()
                .with("calls.enabled", true)
                .with("max.batch.size", 100)
                .clockedBy(successors)
                .start()) {
            successors.stepAll();
            p.from.execute(CALL);
            clocks.stepAll();
            p.source.poll();
            assertThat(p.topics.changes("products")).hasSize(5);
            successors.stepAll();
            successor.poll();
        }
        assertThat(calls()).hasSize(1);
        assertThatThrownBy(p.sink::drain).hasMessageContaining("doesn't stand there");
        assertThat(runs()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "BEGIN TRAN; RETURN | left one of its own open",
                "ROLLBACK; DELETE dbo.products | ended the sink's transaction",
                "DELETE dbo.products WHERE id = 1; SELECT 1 / (id - 3) FROM dbo.products ORDER BY id | zero"
            })
    void aProcedureThatFailsQuietlyStopsTheSink(String body, String message) {
        open(Destination.SQLSERVER, 4);
        p.to.execute("ALTER PROCEDURE dbo.reprice @percent decimal(5,2), @category int AS " + body);
        start();
        send(CALL);
        assertThatThrownBy(p.sink::drain).hasMessageContaining(message);
        assertThat(runs()).isEmpty();
        Reprice.installAtDestination(p.to);
        p.sink.drain();
        assertEqual();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "THROW 50001, 'late', 1 | committed the sink's transaction",
                "RETURN | ended the sink's transaction"
            })
    void aProcedureThatCommitsStopsTheSinkUntilItsTablesAreCopiedAgain(String ending, String message) {
        open(Destination.SQLSERVER, 4);
        p.to.execute(
                "ALTER PROCEDURE dbo.reprice @percent decimal(5,2), @category int AS UPDATE dbo.products SET price = 1 WHERE id = 1; COMMIT; "
                        + ending);
        start();
        send(CALL);
        assertThatThrownBy(p.sink::drain).hasMessageContaining(message);
        Reprice.installAtDestination(p.to);
        // The task stops once for the gap, and then reads on in search of the copy.
        catchThrowable(p.sink::drain);
        assertThat(p.rows("SELECT detail FROM ctsync.ctsync_log WHERE status = 'FAILED'"))
                .anySatisfy(detail ->
                        assertThat(detail).contains("committed the sink's transaction", "Run: ctsync resync --all"));

        assertCallsRunAgainAfterANewCopy();
    }

    @Test
    void aCallOnATableWithExactColumnsStopsTheSinkUntilRoundingIsChosen() {
        open(Destination.POSTGRES, 4);
        p.track(
                "events",
                "id int PRIMARY KEY, at datetime2",
                "INSERT events VALUES (1, '2024-01-01T00:00:00.1234567')");
        p.forget("events");
        start();
        send(CALL);
        assertThatThrownBy(p.sink::drain).hasMessageContainingAll("at_exact of dbo.events", "mode=warn");

        p.to.execute("ALTER TABLE dbo.events DROP at_exact");
        p.sink.with("postgres.inexact.handling.mode", "warn");
        p.mirror();
    }

    @ParameterizedTest
    @EnumSource(Destination.class)
    void aCallOnATableThatSeveralSourcesFeedStopsTheSink(Destination destination) {
        open(destination, 4);
        p.track("more", Reprice.PRODUCTS, "INSERT more VALUES (9, 1, 100)");
        p.sink.with("table.name.format", "dbo.products").with("shared.table.list", "dbo.products");
        start();
        send(CALL);
        assertThatThrownBy(p.sink::drain)
                .hasMessageContainingAll(
                        "several source tables have fed dbo.products", "dbo.more", "calls.enabled=false");
        assertThat(p.rows("SELECT id FROM dbo.products WHERE id = 9 AND price = 100"))
                .hasSize(1);
    }

    @Test
    void soDoesOneOnAProcedureThatSeveralSourcesFeed() {
        open(Destination.SQLSERVER, 4);
        p.track("more", Reprice.PRODUCTS, "INSERT more VALUES (9, 1, 100)");
        p.to.execute(
                "CREATE PROCEDURE dbo.put @id int, @category int, @price decimal(12, 2) AS RETURN",
                "CREATE PROCEDURE dbo.del @id int AS RETURN");
        p.sink.with("procedure.upsert.mapping", "dbo.products:dbo.put,dbo.more:dbo.put")
                .with("procedure.delete.mapping", "dbo.products:dbo.del,dbo.more:dbo.del");
        start();
        send(CALL);
        assertThatThrownBy(p.sink::drain).hasMessageContaining("several source tables have fed dbo.put");
    }

    @Test
    void anArgumentThatTheCodePageLacksStopsTheSink() {
        open(Destination.SQLSERVER, 1);
        p.to.execute("CREATE PROCEDURE dbo.note @text varchar(9) AS RETURN");
        p.sink.with("procedure.allow.list", "dbo.note");
        start();
        String call = "BEGIN TRAN; EXEC ctsync.announce_call N'dbo', N'note', 0, N'text', N'%s'; COMMIT";
        replicate(call.formatted("é"));
        assertThatThrownBy(() -> replicate(call.formatted("Ж"))).hasMessageContaining("Make it an nvarchar");
        assertThat(runs()).hasSize(1);
    }

    @ParameterizedTest
    @EnumSource(Destination.class)
    void aCallThatIsNotAllowedOrFailsStopsTheSinkAndLosesNothing(Destination destination) {
        open(destination, 4);
        p.sink.with("procedure.allow.list", "");
        start();
        send(CALL);
        assertThatThrownBy(p.sink::drain).hasMessageContainingAll("call of dbo.reprice", "procedure.allow.list");

        p.to.execute(
                destination.pick(
                        "CREATE PROCEDURE dbo.failing @percent decimal(5,2), @category int AS BEGIN DELETE dbo.products; RETURN 1; END",
                        "CREATE PROCEDURE dbo.failing(percent numeric, category int) LANGUAGE plpgsql AS $$ BEGIN DELETE FROM dbo.products; RAISE 'no'; END $$"),
                destination.pick(
                        "CREATE PROCEDURE dbo.lacking @percent decimal(5,2) AS DELETE dbo.products",
                        "CREATE PROCEDURE dbo.lacking(percent numeric) LANGUAGE sql AS 'DELETE FROM dbo.products'"),
                destination.pick(
                        "CREATE PROCEDURE dbo.narrow @percent bit, @category int AS DELETE dbo.products",
                        "CREATE PROCEDURE dbo.narrow(percent boolean, category int) LANGUAGE sql AS 'DELETE FROM dbo.products'"));
        Map.of(
                        "failing",
                        "While running the procedure dbo.failing",
                        "lacking",
                        "has no parameter category",
                        "narrow",
                        "doesn't fit",
                        "absent",
                        "has no procedure dbo.absent")
                .forEach((name, message) -> {
                    p.sink.with("procedure.allow.list", "dbo.reprice:dbo." + name)
                            .close();
                    assertThatThrownBy(p.sink::drain).hasMessageContaining(message);
                });

        p.sink.with("procedure.allow.list", "DBO.Reprice").close();
        p.sink.drain();
        assertThat(runs()).hasSize(1);
        assertEqual();
    }

    @ParameterizedTest
    @EnumSource(Destination.class)
    void argumentsArriveExactlyAndStayValues(Destination destination) {
        open(destination, 1);
        String parameters =
                "@t nvarchar(40), @f float, @d datetime2(6), @b varbinary(4), @g uniqueidentifier, @y bit, @n bigint";
        String insert = "INSERT dbo.kept VALUES (1, @t, @f, @d, @b, @g, @y, @n)";
        p.track(
                "kept",
                "id int PRIMARY KEY, " + parameters.replace("@", ""),
                "CREATE PROCEDURE dbo.[keep it] " + parameters
                        + " AS BEGIN BEGIN TRAN; EXEC ctsync.announce_call N'dbo', N'keep it', 0, N't', @t, N'@f', @f, N'd', @d, N'b', @b, N'g', @g, N'y', @y, N'n', @n; "
                        + insert + "; COMMIT; END");
        p.to.execute(
                destination.pick(
                        "CREATE PROCEDURE dbo.[keep it] " + parameters + " AS " + insert,
                        "CREATE FUNCTION dbo.\"keep it\"(t text, f float8, d timestamp, b bytea, g uuid, y boolean, n bigint) RETURNS void LANGUAGE plpgsql AS $$ BEGIN INSERT INTO dbo.kept VALUES (1, t, f, d, b, g, y, n); END $$"));
        p.sink.with("procedure.allow.list", "dbo.keep it");
        start();
        replicate(
                "EXEC dbo.[keep it] N'x''); DROP TABLE kept; -- \\ ü ?', 0.30000000000000004e0, '1582-10-10T02:30:00.123456', 0x005C, '6F9619FF-8B86-D011-B42D-00C04FC964FF', 1, NULL");
        assertThat(runs()).containsExactly("dbo.keep it");
        Tables.assertEqual(p.from, p.to, "dbo", "kept");
    }

    @Test
    void verificationCatchesAProcedureThatDoesSomethingElse() {
        open(Destination.SQLSERVER, 4);
        p.to.execute(
                "ALTER PROCEDURE dbo.reprice @percent decimal(5,2), @category int AS UPDATE dbo.products SET price = 1");
        start();
        replicate(CALL);
        assertThat(verify()).containsExactly("dbo.products|MISMATCH");
    }

    private void assertCallsRunAgainAfterANewCopy() {
        p.source.markForCopy("products");
        p.sink.close();
        start();
        replicate(CALL);
        assertThat(runs()).hasSize(1);
        assertEqual();
    }
}
