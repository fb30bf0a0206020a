package io.ctsync.e2e.pipeline;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Samples;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TimeZone;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Values arrive as they were. */
class TypesTest {
    private static final String EXACT = "postgres.inexact.handling.mode";

    private final TimeZone zone = TimeZone.getDefault();
    private final Locale locale = Locale.getDefault();
    private Pipeline p;

    @AfterEach
    void close() {
        TimeZone.setDefault(zone);
        Locale.setDefault(locale);
        if (p != null) {
            p.close();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "SQLSERVER, UTC, en-US",
        "POSTGRES, UTC, en-US",
        "SQLSERVER, America/Los_Angeles, tr-TR",
        "POSTGRES, Asia/Kathmandu, ar-EG"
    })
    void everyTypeAtItsLimitsByCopyAndByChange(Destination destination, String timeZone, String language) {
        p = new Pipeline(destination);
        TimeZone.setDefault(TimeZone.getTimeZone(timeZone));
        Locale.setDefault(Locale.forLanguageTag(language));
        mirrorSamples(Samples.common());
    }

    @ParameterizedTest
    @EnumSource
    void jsonAndVectors(Destination destination) {
        p = new Pipeline(destination);
        assumeTrue(
                !p.from.query("SELECT 1 FROM sys.types WHERE name = 'vector'").isEmpty());
        mirrorSamples(Samples.NEWEST);
    }

    private void mirrorSamples(List<Samples.Type> types) {
        p.track(
                "t",
                "id int PRIMARY KEY"
                        + IntStream.range(0, types.size())
                                .mapToObj(i -> ", c" + i + " " + types.get(i).declaration())
                                .collect(joining()));
        IntFunction<String> insert = id -> "INSERT t VALUES (" + id
                + types.stream()
                        .map(type -> ", "
                                + type.cast(type.values().get(id % type.values().size())))
                        .collect(joining())
                + ")";
        p.from.execute(IntStream.range(0, 5).mapToObj(insert).toArray(String[]::new));
        p.from.execute("INSERT t (id) VALUES (-1)");
        p.sink.with(EXACT, "text");
        p.source.start();
        p.mirror();
        p.from.execute(IntStream.range(5, 10).mapToObj(insert).toArray(String[]::new));
        p.mirror("UPDATE t SET id = id + 1");

        assertThat(p.rows("SELECT COUNT(*) FROM dbo.t")).containsExactly("11");
    }

    @Test
    void aVariantKeepsEveryBaseType() {
        p = new Pipeline(Destination.SQLSERVER).track("t", "id int IDENTITY PRIMARY KEY, v sql_variant");
        Samples.EVERYDAY.stream()
                .filter(type -> !type.declaration().equals("sql_variant"))
                .forEach(type -> p.from.execute(type.values().stream()
                        .map(value -> "INSERT t VALUES (" + type.cast(value) + ")")
                        .toArray(String[]::new)));
        p.from.execute(
                "INSERT t VALUES (CAST(N'ж' COLLATE Cyrillic_General_CI_AS AS varchar(3)))",
                "INSERT t VALUES (CAST(REPLICATE('x', 8000) AS varchar(8000)))",
                "INSERT t VALUES (NULL)");
        p.source.start();
        p.mirror();

        assertThat(
                        p.rows(
                                "SELECT DISTINCT CAST(SQL_VARIANT_PROPERTY(v, 'BaseType') AS varchar(30)) FROM t WHERE v IS NOT NULL"))
                .hasSize(24);
        assertThat(p.rows("SELECT MAX(DATALENGTH(v)) FROM t")).containsExactly("8000");
    }

    @ParameterizedTest
    @EnumSource
    void hierarchiesPointsAndVariantsKeepTheirDetails(Destination destination) {
        p = new Pipeline(destination)
                .track(
                        "t",
                        "node hierarchyid PRIMARY KEY, at geography, v sql_variant",
                        "INSERT t VALUES ('/1/', geography::Point(1, 2, 4269), CAST(5 AS int))",
                        "INSERT t VALUES ('/1/2/', NULL, CAST('2024-02-29' AS date))");
        p.source.start();
        p.sync();

        assertThat(
                        p.rows(
                                destination.pick(
                                        "SELECT node.ToString(), at.STSrid, CAST(SQL_VARIANT_PROPERTY(v, 'BaseType') AS varchar(9)), CONVERT(varchar(10), v, 121) FROM t",
                                        "SELECT node, get_byte(at, 0) + 256 * get_byte(at, 1), v ->> 'type', v ->> 'value' FROM dbo.t")))
                .containsExactlyInAnyOrder("/1/|4269|int|5", "/1/2/|null|date|2024-02-29");
    }

    @ParameterizedTest
    @EnumSource
    void aliasSparseAndRowversionColumns(Destination destination) {
        p = new Pipeline(destination);
        p.from.execute("CREATE TYPE dbo.phone FROM varchar(12) NOT NULL");
        p.track(
                        "t",
                        "id int PRIMARY KEY, tel dbo.phone, name sysname, rare int SPARSE, rest xml COLUMN_SET FOR ALL_SPARSE_COLUMNS, rv rowversion",
                        "INSERT t (id, tel, name, rare) VALUES (1, '555', 'n', 9), (2, '', '', NULL)")
                .source
                .start();
        p.mirror();
        p.mirror("UPDATE t SET rare = 1");

        assertThat(p.topics.changes("t").get(0).getStruct("after").schema().field("rest"))
                .isNull();
    }

    @ParameterizedTest
    @EnumSource
    void aDeleteNeedsOnlyItsKey(Destination destination) {
        p = new Pipeline(destination)
                .track(
                        "t",
                        "id int PRIMARY KEY, at datetime NOT NULL, ok bit NOT NULL",
                        "INSERT t VALUES (1, '20240101', 1)");
        p.source.start();
        p.mirror();
        p.mirror("BEGIN TRAN; DELETE t; INSERT t VALUES (2, '20240101', 0); DELETE t; COMMIT");

        assertThat(p.topics.transcript("t")).endsWith("d id=1", "d id=2");
    }

    @Test
    void theLimitsOfDatetime2ArriveWithDefaultSettings() {
        p = new Pipeline(Destination.SQLSERVER)
                .track(
                        "t",
                        "id int PRIMARY KEY, at datetime2(7)",
                        "INSERT t VALUES (1, '0001-01-01T00:00:00'), (2, '9999-12-31T23:59:59.9999999'), (3, '2024-05-06T07:08:09.1234567')");
        p.source.start();
        p.sync();

        assertThat(p.rows("SELECT at FROM t"))
                .containsExactly("0001-01-01T00:00", "2024-05-06T07:08:09.123456700", "9999-12-31T23:59:59.999999900");
    }

    @ParameterizedTest
    @EnumSource
    void nullIsNotReplacedByADefault(Destination destination) {
        String columns = "id int PRIMARY KEY, qty int NULL DEFAULT 7";
        p = new Pipeline(destination).track("t", columns, "INSERT t (id) VALUES (1)");
        p.prepare("t", columns, columns);
        p.source.start();
        p.mirror();
        p.mirror("INSERT t VALUES (2, NULL)", "UPDATE t SET qty = NULL WHERE id = 1");

        assertThat(p.topics.transcript("t")).containsExactly("r id=1 qty=7", "c id=2", "u id=1");
        assertThat(p.rows("SELECT qty FROM dbo.t")).containsExactly("null", "null");
    }

    @ParameterizedTest
    @CsvSource({"SQLSERVER, isostring", "POSTGRES, isostring", "SQLSERVER, adaptive", "POSTGRES, connect"})
    void theTwoEndsMayBeInDifferentTimeZones(Destination destination, String mode) {
        p = new Pipeline(destination)
                .track(
                        "t",
                        "id int PRIMARY KEY, d date, tm time(3), at datetime2(3)",
                        "INSERT t VALUES (1, '2024-03-10', '02:30:00', '2024-03-10T02:30:00'), (2, '2024-09-29', '02:30:00', '2024-09-29T02:30:00')");
        TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Auckland"));
        p.source.with("time.precision.mode", mode).start().catchUp("t");
        TimeZone.setDefault(TimeZone.getTimeZone("America/Los_Angeles"));
        p.sink.drain();

        assertThat(p.rows("SELECT d, tm, at FROM dbo.t"))
                .containsExactly("2024-03-10|02:30|2024-03-10T02:30", "2024-09-29|02:30|2024-09-29T02:30");
    }

    @Test
    void debeziumsModesGiveItsTypesAndNeverWrapAround() {
        p = new Pipeline(Destination.SQLSERVER)
                .track(
                        "t",
                        "id int PRIMARY KEY, d date, at datetime2(7), price money",
                        "INSERT t VALUES (1, '1970-01-03', '1970-01-01T00:00:01.0000001', 1.5)");
        p.source
                .with("time.precision.mode", "adaptive")
                .with("decimal.handling.mode", "string")
                .start();
        p.mirror();
        assertThat(p.topics.transcript("t")).containsExactly("r id=1 d=2 at=1000000100 price=1.5000");

        p.from.execute("UPDATE t SET at = '9999-12-31'");
        assertThat(p.source.awaitFailure()).hasMessageContainingAll("column at", "(id=1)", "column.exclude.list");
    }

    @Test
    void theModesThatRoundLeaveKeysExact() {
        p = new Pipeline(Destination.SQLSERVER)
                .track(
                        "t",
                        "n decimal(18,0), at datetime2(7), PRIMARY KEY (n, at)",
                        "INSERT t VALUES (9007199254740992, '2024-01-01T00:00:00.0000001'), (9007199254740993, '2024-01-01T00:00:00.0000001'), (9007199254740993, '2024-01-01T00:00:00.0000002')");
        p.source
                .with("time.precision.mode", "connect")
                .with("decimal.handling.mode", "double")
                .start();
        p.mirror();

        assertThat(p.rows("SELECT n FROM t")).hasSize(3);
    }

    @ParameterizedTest
    @EnumSource
    void seededValuesSurviveTheDriverAndAvro(Destination destination) {
        Map<String, Supplier<String>> literals = RandomLiterals.byType(new Random(7));
        List<String> types = List.copyOf(literals.keySet());
        p = new Pipeline(destination)
                .track(
                        "t",
                        "id int IDENTITY PRIMARY KEY"
                                + IntStream.range(0, types.size())
                                        .mapToObj(i -> ", c" + i + " " + types.get(i))
                                        .collect(joining()),
                        Stream.generate(() -> literals.values().stream()
                                        .map(Supplier::get)
                                        .collect(joining(", ", "INSERT t VALUES (", ")")))
                                .limit(200)
                                .toArray(String[]::new));
        p.sink.with(EXACT, "text");
        p.source.start();
        p.mirror();

        assertThat(p.topics.changes("t")).hasSize(200);
    }

    @Test
    void postgresGetsTheNearestValueByDefault() {
        inexactRow().sync();

        assertThat(p.rows("SELECT at, zoned, v FROM dbo.t"))
                .containsExactly("9999-12-31T23:59:59.999999|2024-01-01T10:00Z|a\uFFFDb");
    }

    @Test
    void postgresCanBeToldToStopInstead() {
        inexactRow().sink.with(EXACT, "fail");

        assertThatThrownBy(p::sync).hasMessageContainingAll("column at", "dbo.t", "(id=1)", "seventh fractional digit");
    }

    private Pipeline inexactRow() {
        p = new Pipeline(Destination.POSTGRES)
                .track(
                        "t",
                        "id int PRIMARY KEY, at datetime2(7), zoned datetimeoffset(0), v nvarchar(9)",
                        "INSERT t VALUES (1, '9999-12-31T23:59:59.9999999', '2024-01-01T12:00:00+02:00', N'a' + NCHAR(0) + N'b')");
        p.source.start();
        return p;
    }
}
