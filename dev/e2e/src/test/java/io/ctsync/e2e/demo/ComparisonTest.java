package io.ctsync.e2e.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.ctsync.testkit.Postgres;
import io.ctsync.testkit.SqlServer;
import io.ctsync.testkit.TestDatabase;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The demo's verdict is worth only as much as its comparison's ability to fail. */
class ComparisonTest {
    private static final DemoTable TABLE = DemoTable.ALL.get(0);
    private static final OffsetDateTime MOMENT = OffsetDateTime.parse("2024-01-01T10:00:00.1234567+02:00");

    @Test
    void findsMissingExtraAndRepeatedRowsInAnyOrder() {
        List<List<Object>> source = List.of(row(1, "a"), row(2, "b"), row(3, "c"));
        assertThat(Comparison.differences(TABLE, source, List.of(row(3, "c"), row(1, "a"), row(2, "b")), false))
                .isEmpty();
        assertThat(Comparison.differences(
                        TABLE, source, List.of(row(2, "b"), row(2, "b"), row(3, "c"), row(4, "d")), false))
                .containsExactly("tbl_1 [7, 2] is extra", "tbl_1 [7, 4] is extra", "tbl_1 [7, 1] is missing");
    }

    static Stream<Arguments> nearMisses() {
        return Stream.of(
                arguments("a", "A"),
                arguments("a", "a "),
                arguments("", null),
                arguments(null, "NULL"),
                arguments("x".repeat(500) + "a", "x".repeat(500) + "b"),
                arguments(new byte[] {1}, new byte[] {1, 0}),
                arguments(new BigDecimal("1.50"), new BigDecimal("1.5")),
                arguments(0.1, Math.nextUp(0.1)),
                arguments(MOMENT, MOMENT.plusNanos(1000)),
                arguments(new VariantValue("int", "", "1"), new VariantValue("tinyint", "", "1")),
                arguments(
                        new VariantValue("varchar(1)", "Latin1_General_CI_AS", "a"),
                        new VariantValue("varchar(1)", "Latin1_General_CS_AS", "a")));
    }

    @ParameterizedTest
    @MethodSource("nearMisses")
    void findsADifferentValue(Object source, Object destination) {
        assertThat(differences(source, destination, false))
                .singleElement()
                .asString()
                .startsWith("tbl_1 [7, 1]: fld1 is");
        assertThat(differences(source, destination, true)).hasSize(1);
    }

    @Test
    void excusesOnlyPostgresFromOffsetsAndTheSeventhDigit() {
        OffsetDateTime instant = OffsetDateTime.parse("2024-01-01T08:00:00.123456Z");
        LocalDateTime local = MOMENT.toLocalDateTime();
        assertThat(differences(MOMENT, instant, true)).isEmpty();
        assertThat(differences(local, local.minusNanos(700), true)).isEmpty();
        assertThat(differences(MOMENT, instant.plusNanos(700), false)).hasSize(1);
        assertThat(differences(local, local.minusNanos(700), false)).hasSize(1);
    }

    @Test
    void takesAGuidFromEitherDriver() {
        String guid = "00112233-4455-6677-8899-AABBCCDDEEFF";
        assertThat(differences(guid, UUID.fromString(guid), true)).isEmpty();
    }

    @Test
    void readsAVariantsBaseTypeFromBothDatabases() {
        try (TestDatabase source = SqlServer.shared().createDatabase();
                TestDatabase mirror = Postgres.shared().createDatabase()) {
            source.enableChangeTracking();
            source.execute(TABLE.createStatements());
            source.execute("INSERT INTO tbl_1 (id2, fld2) VALUES (2, CAST(1.5 AS decimal(10,2)))");
            mirror.execute(
                    "CREATE SCHEMA dbo",
                    "CREATE TABLE dbo.tbl_1 (id1 int, id2 int, fld1 varchar(10), fld2 jsonb)",
                    "INSERT INTO dbo.tbl_1 VALUES (1, 2, NULL, '{\"type\":\"decimal(10,2)\",\"value\":\"1.50\"}')");
            List<List<Object>> expected = TableReader.rows(source, TABLE);
            assertThat(Comparison.differences(TABLE, expected, TableReader.rows(mirror, TABLE), true))
                    .isEmpty();

            mirror.execute("UPDATE dbo.tbl_1 SET fld2 = '{\"type\":\"decimal(11,2)\",\"value\":\"1.50\"}'");
            assertThat(Comparison.differences(TABLE, expected, TableReader.rows(mirror, TABLE), true))
                    .hasSize(1);
        }
    }

    @Test
    void aMirrorWithoutTablesDiffers() throws Exception {
        try (TestDatabase source = SqlServer.shared().createDatabase();
                TestDatabase empty = SqlServer.shared().createDatabase()) {
            source.enableChangeTracking();
            new Workload(source, 1).close();
            assertThat(new Mirror(source).differencesFrom(source)).isEmpty();
            assertThat(new Mirror(empty).differencesFrom(source)).hasSameSizeAs(DemoTable.ALL);
        }
    }

    private static List<String> differences(Object source, Object destination, boolean postgres) {
        return Comparison.differences(TABLE, List.of(row(1, source)), List.of(row(1, destination)), postgres);
    }

    private static List<Object> row(int id2, Object fld1) {
        return Arrays.asList(7, id2, fld1, null);
    }
}
