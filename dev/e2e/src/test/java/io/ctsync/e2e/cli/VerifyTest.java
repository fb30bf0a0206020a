package io.ctsync.e2e.cli;

import static io.ctsync.e2e.harness.Pipeline.T;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.cli.Ctsync;
import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Samples;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class VerifyTest extends Fixture {
    private Cli.Result verify() {
        return cli.run("verify", "--settle", "0");
    }

    private void start() {
        p.source.start();
        p.sync();
    }

    @ParameterizedTest
    @CsvSource({"SQLSERVER, table", "SQLSERVER, publication", "POSTGRES, table", "POSTGRES, publication"})
    void itNamesDamagedKeysAndNotThoseInFlight(Destination destination, String layout) {
        open(new Pipeline(destination)).track("t", T, "INSERT t SELECT n, N'v' FROM " + Pipeline.numbers(9));
        layout(layout);
        start();
        p.sync("UPDATE t SET v = N'applied' WHERE id = 2");
        p.from.execute("DELETE t WHERE id = 7", "UPDATE t SET v = N'new' WHERE id = 8", "INSERT t VALUES (10, N'new')");
        assertThat(verify())
                .isEqualTo(new Cli.Result(
                        0, String.format("dbo.t: equal, 9 rows, 3 in flight%n%n1 of 1 table equal.%n"), ""));

        p.to.execute(
                "DELETE FROM dbo.t WHERE id IN (1, 3)",
                "UPDATE dbo.t SET v = 'APPLIED' WHERE id = 2",
                "INSERT INTO dbo.t VALUES (99, 'x')");
        Cli.Result result = verify();
        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.out())
                .contains("3 in flight", "2 missing: (id=1) (id=3)", "1 extra: (id=99)", "1 differing: (id=2)");
        assertThat(cli.run("verify", "T", "--settle", "0", "--json", "--max-keys", "1")
                        .table()
                        .path("missing"))
                .hasToString("{\"count\":2,\"keys\":[\"(id=1)\"]}");
    }

    @ParameterizedTest
    @CsvSource({
        "SQLSERVER, warn, isostring, precise",
        "SQLSERVER, warn, connect, precise",
        "POSTGRES, warn, isostring, precise",
        "POSTGRES, text, isostring, string"
    })
    void noTypeFilterOrMappingMakesADifference(Destination destination, String inexact, String times, String decimals) {
        List<Samples.Type> types = Samples.common();
        open(new Pipeline(destination))
                .track(
                        "t",
                        IntStream.range(0, types.size())
                                .mapToObj(i -> ", c" + i + " " + types.get(i).declaration())
                                .collect(joining("", "id int PRIMARY KEY, secret int, rv rowversion", "")));
        IntStream.range(0, 5)
                .forEach(id -> p.from.execute(types.stream()
                        .map(type ->
                                type.cast(type.values().get(id % type.values().size())))
                        .collect(joining(", ", "INSERT t VALUES (" + id + ", 1, DEFAULT, ", ")"))));
        p.from.execute("INSERT t (id) VALUES (5), (99)");
        source("row.filter.dbo.t", "id < 99");
        source("column.exclude.list", "dbo.t.secret");
        source("time.precision.mode", times);
        source("decimal.handling.mode", decimals);
        sink("table.mapping", "dbo.t:x.y");
        sink("column.mapping", "dbo.t.c1:other");
        sink("postgres.inexact.handling.mode", inexact);
        start();
        assertThat(verify().out().lines()).containsExactly("dbo.t: equal, 6 rows", "", "1 of 1 table equal.");

        p.to.execute("UPDATE x.y SET other = 7 WHERE id = 5");
        assertThat(verify().out()).contains("1 differing: (id=5)");
    }

    @ParameterizedTest
    @EnumSource
    void everyKindOfKeyIsMatchedAlsoInFlight(Destination destination) {
        open(new Pipeline(destination));
        List<Samples.Type> types = Samples.EVERYDAY;
        for (int from = 0; from < types.size(); from += 10) {
            List<Samples.Type> key = types.subList(from, Math.min(types.size(), from + 10));
            p.track(
                    "t" + from,
                    IntStream.range(0, key.size())
                                    .mapToObj(i -> "k" + i + " " + key.get(i).declaration() + " NOT NULL, ")
                                    .collect(joining())
                            + IntStream.range(0, key.size())
                                    .mapToObj(i -> "k" + i)
                                    .collect(joining(", ", "v int, PRIMARY KEY NONCLUSTERED (", ")")));
            for (int row : List.of(0, 1)) {
                p.from.execute(key.stream()
                        .map(type -> type.cast(type.values().get(row)))
                        .collect(joining(", ", "INSERT t" + from + " VALUES (", ", " + row + ")")));
            }
        }
        start();
        p.from.execute("DELETE t0 WHERE v = 0", "DELETE t10 WHERE v = 0", "DELETE t20 WHERE v = 0");
        assertThat(verify().out().lines().limit(3)).allMatch(line -> line.endsWith(": equal, 1 row, 1 in flight"));
    }

    @ParameterizedTest
    @EnumSource
    void aRespeltKeyIsInFlightUntilItIsApplied(Destination destination) {
        open(new Pipeline(destination)).track("t", "code varchar(9) PRIMARY KEY", "INSERT t VALUES ('ab')");
        start();
        p.from.execute("UPDATE t SET code = 'AB '");
        assertThat(verify().out()).contains("equal, 1 row, 1 in flight");
        p.sync();
        p.to.execute("UPDATE dbo.t SET code = 'ab'");
        assertThat(verify().out()).contains("1 differing: (code=AB )");
    }

    @Test
    void rowsOfAPartitionThatWasBehindAreEqualOnTheRecheck() {
        open(new Pipeline(Destination.POSTGRES)).track("t", T, "INSERT t SELECT n, N'v' FROM " + Pipeline.numbers(30));
        start();
        p.from.execute("UPDATE t SET v = N'new'");
        p.source.catchUp("t");
        p.sink.drain(p.topics.partitions().stream()
                .filter(partition -> partition.partition() != 0)
                .toList());
        assertThat(verify().exit()).as("while it stays behind").isEqualTo(1);

        StringWriter drainsAfterTheFirstScan = new StringWriter() {
            @Override
            public void flush() {
                if (toString().endsWith("100% dbo.t")) {
                    p.sink.drain();
                }
            }
        };
        Cli.Result result = cli.run(drainsAfterTheFirstScan, "verify", "--settle", "0", "--progress");
        assertThat(result.err()).contains("dbo.t, again");
        assertThat(result.out()).contains("dbo.t: equal, 30 rows");
    }

    @ParameterizedTest
    @CsvSource({"SQLSERVER, table", "POSTGRES, publication"})
    void steadyWritesMakeNoDifference(Destination destination, String layout) {
        open(new Pipeline(destination)).track("t", T, "INSERT t SELECT n, N'v' FROM " + Pipeline.numbers(200));
        layout(layout);
        start();
        p.to.execute("DELETE FROM dbo.t WHERE id = 200");
        CompletableFuture<Cli.Result> result =
                CompletableFuture.supplyAsync(() -> cli.run("verify", "--settle", "1", "--json"));
        for (int round = 1; !result.isDone(); round++) {
            p.sync();
            p.from.execute(
                    "UPDATE t SET v = N'" + round + "' WHERE id < 200 AND id % 7 = " + round % 7,
                    "DELETE t WHERE id > 1000",
                    "INSERT t VALUES (" + (1000 + round) + ", NULL)");
        }
        assertThat(result.join().table().findValues("keys")).hasToString("[[\"(id=200)\"], [], []]");
    }

    @Test
    void aTableIsUndecidedWhileTheSinkAppliesItsCopy() {
        open(new Pipeline(Destination.SQLSERVER)).track("t", T, "INSERT t SELECT n, N'v' FROM " + Pipeline.numbers(9));
        p.prepare("t", T, "");
        p.to.execute("INSERT t VALUES (99, 'vanished')");
        sink("delete.extra.rows", "true");
        p.source.inStep().start().pollUntil(() -> p.topics.changes("t").size() >= 3);
        p.sink.drain();
        assertThat(verify())
                .extracting(Cli.Result::exit, result -> result.out().contains("applying a copy"))
                .containsExactly(3, true);
    }

    @Test
    void changesThatWontArriveAreNotInFlight() {
        open(new Pipeline(Destination.SQLSERVER)).track("t", T, "INSERT t VALUES (1, 'a')");
        String[] connected = {"verify", "--settle", "0", "--connect", connect.url()};
        p.source.start().catchUp("t");
        assertThat(cli.run("verify", "--repair", "--connect", connect.url()).out())
                .contains("undecided", "has applied any");
        assertThat(connect.requests).isEmpty();
        p.sync();
        p.from.execute("UPDATE t SET v = 'b'");
        assertThat(cli.run(connected).out()).contains("equal, 1 row, 1 in flight");

        connect.state = "PAUSED";
        assertThat(cli.run(connected).out()).contains("undecided", "source isn't running");
        connect.state = "RUNNING";
        cli.source.put("snapshot.mode", "initial_only");
        assertThat(verify().out()).contains("1 differing: (id=1)");
        cli.source.remove("snapshot.mode");

        p.from.execute("TRUNCATE TABLE t", "INSERT t VALUES (1, 'c')");
        assertThat(cli.run(connected).out()).contains("1 differing: (id=1)", "history is lost");
        p.from.execute("INSERT t VALUES (2, 'd')", "TRUNCATE TABLE t");
        assertThat(verify().out()).contains("1 extra", "no longer reaches back");
    }

    @Test
    void aRefusedLoginEndsItAtOnceAndAnEmptySourceIsNamed() {
        open(new Pipeline(Destination.SQLSERVER)).track("t", T).track("u", T);
        cli.sink.put("connection.url", p.to.url("nobody", PASSWORD));
        Cli.Result result = cli.run("verify", "--json");
        assertThat(result.json().path("error").asText()).contains("The destination database failed");
        assertThat(result.exit()).isEqualTo(3);

        StringWriter err = new StringWriter();
        assertThat(Ctsync.run(new PrintWriter(err), new PrintWriter(err), "verify", "--source", ""))
                .isEqualTo(2);
        assertThat(err).asString().contains("--source or CTSYNC_SOURCE");
    }

    @Test
    void aColumnThatNeverArrivedIsNotEqual() {
        open(new Pipeline(Destination.SQLSERVER)).track("t", T, "INSERT t VALUES (1, 'a')");
        start();
        sink("auto.evolve", "false");
        p.from.execute("ALTER TABLE t ADD w int");
        Cli.Result result = verify();
        assertThat(result.out()).contains("no column for w yet");
        assertThat(result.exit()).isEqualTo(3);
    }

    @Test
    void whatCannotBeComparedIsSaid() {
        open(new Pipeline(Destination.SQLSERVER)).track("t", T + ", w int", "INSERT t VALUES (1, 'a', 1), (2, 'b', 2)");
        assertThat(verify().out()).contains("The destination has no table dbo.t");
        assertThat(cli.run("verify", "--connect", connect.url()).exit())
                .as("before the copy")
                .isEqualTo(3);
        assertThat(cli.run("verify", "dbo.typo").err()).contains("no table named dbo.typo", "[dbo].[t]");

        p.prepare("t", "id int PRIMARY KEY, v nchar(60), w int", "");
        assertThat(verify().out()).contains("undecided", "No sink named sink has applied");
        sink("delete.enabled", "false");
        start();
        p.sync("DELETE t WHERE id = 2");
        assertThat(verify().out()).contains("equal, 1 row", "Extra rows don't count", "pads or reformats it: v");
        p.to.execute("ALTER TABLE t DROP COLUMN w");
        assertThat(verify().out()).contains("different", "no column for w any more");
    }

    @Test
    void theJarComparesMoreKeysThanItsHeapHolds() throws Exception {
        String columns = "id varchar(400) PRIMARY KEY";
        open(new Pipeline(Destination.POSTGRES)).track("t", columns, "INSERT t VALUES ('a')");
        p.prepare("t", "", "id varchar(400)");
        p.to.execute("INSERT INTO dbo.t SELECT repeat('x', 300) || n FROM generate_series(1, 100000) n");
        cli.sink.put("connection.url", "${env:REPLICA}");

        Process process =
                cli.start(Map.of("REPLICA", p.to.url()), "verify", "--settle", "0", "--max-keys", "0", "--progress");
        assertThat(process.waitFor()).isEqualTo(1);
        assertThat(cli.output()).contains("] 50% dbo.t", "100000 extra");
    }

    @ParameterizedTest
    @EnumSource
    void textInColumnsOfOtherTypesIsMatchedByItsKey(Destination destination) {
        open(new Pipeline(destination))
                .track(
                        "t",
                        "id char(36) PRIMARY KEY, n varchar(9)",
                        "INSERT t VALUES ('6f9619ff-8b86-d011-b42d-00c04fc964ff', '+01')");
        p.prepare("t", "id uniqueidentifier PRIMARY KEY, n int", "id uuid PRIMARY KEY, n int");
        p.source.start();
        p.sync();

        assertThat(cli.run("verify").out()).contains("dbo.t: equal, 1 row");
    }
}
