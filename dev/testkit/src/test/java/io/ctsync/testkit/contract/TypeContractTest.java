package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.LocalDateTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeContractTest extends Contract {
    @Test
    void valuesAreRoundedPaddedAndNarrowedAsTheyAreStored() {
        assertStored("tinyint", "255", "255");
        assertStored("bit", "'true'", "1");
        assertStored("bigint", "-9223372036854775808", "-9223372036854775808");
        assertStored(
                "decimal(38, 2)", "999999999999999999999999999999999999.99", "999999999999999999999999999999999999.99");
        assertStored("decimal(5, 2)", "1.005", "1.01");
        assertStored("money", "-922337203685477.5808", "-922337203685477.5808");
        assertStored("char(3)", "'a'", "a  ");
        assertStored("varchar(5)", "N'é日'", "é?");
        assertStored("varchar(5) COLLATE Cyrillic_General_CI_AS", "N'Ж日'", "Ж?");
        assertStored("varchar(5) COLLATE Japanese_CI_AS", "N'日本'", "日本");
        assertStored("varchar(7) COLLATE Latin1_General_100_CI_AS_SC_UTF8", "N'日😀'", "日😀");
        assertStored("ntext", "N'日本'", "日本");
        assertStored("date", "'1582-10-10'", "1582-10-10");
        assertStored("time(2)", "'01:02:03.456'", "01:02:03.46");
        assertStored("datetime", "'2024-01-01T00:00:00.002'", "2024-01-01T00:00:00.003");
        assertStored("datetime", "'2024-01-01T23:59:59.999'", "2024-01-02T00:00:00");
        assertStored("smalldatetime", "'2024-01-01T10:00:30'", "2024-01-01T10:01:00");
        assertStored("datetime2", "'9999-12-31T23:59:59.9999999'", "9999-12-31T23:59:59.9999999");
        assertStored("datetimeoffset(1)", "'0001-01-01 00:00:00.5 -14:00'", "0001-01-01T00:00:00.5-14:00");
        assertStored("xml", "'<a> <b></b></a>'", "<a><b/></a>");
        assertStored("xml", "CONVERT(xml, '<a> <b/></a>', 1)", "<a> <b/></a>");
        assertStored("hierarchyid", "'/1/2.5/-70/9000/'", "/1/2.5/-70/9000/");
    }

    private void assertStored(String type, String value, String text) {
        sql.run("DROP TABLE IF EXISTS one", "CREATE TABLE one (c " + type + ")", "INSERT one VALUES (" + value + ")");
        assertThat(sql.row("SELECT CONVERT(nvarchar(max), c, 126) FROM one"))
                .as(type)
                .isEqualTo(text);
    }

    @Test
    void conversionsThatFailHaveTheirNumbers() {
        assertThat(sql.error("SELECT CAST('1752-12-31' AS datetime)")).isEqualTo(242);
        assertThat(sql.error("SELECT CAST('2024-01-01T00:00:00.0033333' AS datetime)"))
                .isEqualTo(241);
        assertThat(sql.error("SELECT CAST('2024-01-01T10:00' AS datetime2)")).isEqualTo(241);
        assertThat(sql.error("SELECT CAST('x' AS int)")).isEqualTo(245);
        assertThat(sql.error("SELECT CAST(1000 AS decimal(3, 0))")).isEqualTo(8115);
        assertThat(sql.error("DECLARE @b varbinary(5); SET @b = 'a'")).isEqualTo(257);
        assertThat(sql.error("SELECT CAST(CAST('a' AS varchar(max)) AS sql_variant)"))
                .isEqualTo(529);
        assertThat(sql.row("SELECT TRY_CAST('x' AS int), CASE WHEN 1 = 1 THEN 1 ELSE CAST('x' AS int) END"))
                .isEqualTo("null|1");
    }

    @Test
    void binaryIsPaddedAndConvertsToAndFromHex() {
        assertThat(
                        sql.row(
                                "SELECT CAST(0x01 AS binary(2)), CONVERT(varchar(9), 0x0AFF, 1), CONVERT(varbinary(2), '0AFF', 2)"))
                .isEqualTo("0x0100|0x0AFF|0x0AFF");
    }

    @Test
    void aDatetimeKeyMatchesATimestampParameterOnlyThroughACast() {
        sql.run("CREATE TABLE timed (at datetime PRIMARY KEY)", "INSERT timed VALUES ('2024-01-01T00:00:00.003')");
        LocalDateTime read = LocalDateTime.parse("2024-01-01T00:00:00.003");

        assertThat(sql.row("SELECT COUNT(*) FROM timed WHERE at = ?", read)).isEqualTo("0");
        assertThat(sql.row("SELECT COUNT(*) FROM timed WHERE at > ?", read)).isEqualTo("1");
        assertThat(sql.row("SELECT COUNT(*) FROM timed WHERE at = CAST(? AS datetime)", read))
                .isEqualTo("1");
    }

    @Test
    void keysOfEveryKindComeInTheServersOrderChunkByChunk() {
        assertOrder(
                "uniqueidentifier",
                "'01000000-0000-0000-0000-000000000000'",
                "'00000001-0000-0000-0000-000000000000'",
                "'00000000-0000-0000-0001-000000000000'",
                "'00000000-0000-0000-0000-FF0000000000'");
        assertOrder("varchar(5)", "''", "'_'", "'1'", "'a'", "'B'", "'e'", "'é'", "'f'");
        assertOrder("nvarchar(5) COLLATE Latin1_General_BIN2", "N'B'", "N'a'");
        assertOrder("varbinary(2)", "0x00FF", "0x01", "0x80");
        assertOrder("decimal(5, 2)", "-1.5", "0", "0.01", "10");
        assertOrder("datetimeoffset", "'2024-01-01 12:00:00 +10:00'", "'2024-01-01 03:00:00 +00:00'");
        assertOrder("hierarchyid", "'/'", "'/1/'", "'/1/5/'", "'/1.1/'", "'/2/'", "'/10/'");
        assertOrder("sql_variant", "0x01", "'z'", "1.5", "2", "CAST('2000-01-01' AS date)");
    }

    private void assertOrder(String type, String... ascending) {
        sql.run(
                "DROP TABLE IF EXISTS keyed",
                "CREATE TABLE keyed (k " + type + ", part int, n int, PRIMARY KEY (k, part DESC))");
        for (int i = 0; i < ascending.length; i++) {
            sql.run("INSERT keyed VALUES (" + ascending[i] + ", 2, " + 2 * i + "), (" + ascending[i] + ", 1, "
                    + (2 * i + 1) + ")");
        }
        for (int last = 0; last < 2 * ascending.length - 2; last++) {
            assertThat(sql.rows(
                            "DECLARE @k " + type.replaceAll(" COLLATE .*", "") + ", @part int;"
                                    + " SELECT @k = k, @part = part FROM keyed WHERE n = ?;"
                                    + " SELECT TOP (2) n FROM keyed WHERE k > @k OR (k = @k AND part < @part) ORDER BY k, part DESC",
                            last))
                    .as(type)
                    .containsExactly(String.valueOf(last + 1), String.valueOf(last + 2));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "Latin1_General_CI_AI, 1",
        "Latin1_General_CI_AS, 2",
        "Latin1_General_CS_AI, 2",
        "Latin1_General_100_CS_AS, 3",
        "Latin1_General_BIN2, 3"
    })
    void equalityFollowsTheColumnsCollationAndIgnoresTrailingSpaces(String collation, String distinct) {
        sql.run(
                "CREATE TABLE words (w nvarchar(5) COLLATE " + collation + ")",
                "INSERT words VALUES (N'e'), (N'e '), (N'E'), (N'é')");

        assertThat(sql.row("SELECT COUNT(DISTINCT w) FROM words")).isEqualTo(distinct);
    }

    @Test
    void anIndexedStringTakesItsNewSpelling() {
        sql.run("CREATE INDEX by_v ON t (v)", "INSERT t VALUES (1, 'ab')", "UPDATE t SET v = 'AB'");

        assertThat(sql.row("SELECT v FROM t WHERE v = 'ab'")).isEqualTo("AB");
    }

    @Test
    void widthCountsOnlyUnderABinaryCollation() {
        assertThat(sql.rows("SELECT 1 WHERE N'a' = N'ａ' COLLATE Latin1_General_CS_AS"))
                .hasSize(1);
        assertThat(sql.rows("SELECT 1 WHERE N'a' = N'ａ' COLLATE Latin1_General_BIN2"))
                .isEmpty();
    }

    @Test
    void aTemporaryTablesTextHasTempdbsCollationAndConflicts() {
        sql.run(
                "CREATE TABLE words (w varchar(5) COLLATE Cyrillic_General_CS_AS PRIMARY KEY)",
                        "INSERT words VALUES ('a'), ('A')",
                "CREATE TABLE #s (w varchar(5))", "INSERT #s VALUES ('a')");

        assertThat(sql.error("SELECT 1 FROM words JOIN #s AS s ON s.w = words.w"))
                .isEqualTo(468);
        assertThat(sql.row("SELECT words.w FROM words JOIN #s AS s ON s.w COLLATE Cyrillic_General_CS_AS = words.w"))
                .isEqualTo("a");
    }

    @Test
    void aVariantKeepsItsBaseType() {
        sql.run(
                "CREATE TABLE mixed (id int IDENTITY, c sql_variant)",
                "INSERT mixed VALUES (CAST(1 AS tinyint))",
                "INSERT mixed VALUES (CAST(1 AS decimal(9, 2)))",
                "INSERT mixed VALUES (CAST('a' AS nchar(3)) COLLATE Latin1_General_BIN2)",
                "INSERT mixed VALUES (CAST('01:02' AS time(3)))");

        assertThat(sql.rows("""
                SELECT SQL_VARIANT_PROPERTY(c, 'BaseType'), SQL_VARIANT_PROPERTY(c, 'Precision'), SQL_VARIANT_PROPERTY(c, 'Scale'),
                    SQL_VARIANT_PROPERTY(c, 'Collation'), CAST(c AS varchar(20))
                FROM mixed ORDER BY id
                """))
                .containsExactly(
                        "tinyint|3|0|null|1",
                        "decimal|9|2|null|1.00",
                        "nchar|0|0|Latin1_General_BIN2|a  ",
                        "time|12|3|null|01:02:00.000");
        assertThat(sql.row("SELECT CAST(SQL_VARIANT_PROPERTY(c, 'MaxLength') AS int) FROM mixed WHERE id = 3"))
                .isEqualTo("6");
        assertThat(sql.error("INSERT t (id) SELECT c FROM mixed WHERE id = 1")).isEqualTo(257);
    }

    @Test
    void clrTypesTravelAsTheirBytes() {
        assertThat(
                        sql.row(
                                "SELECT CAST(hierarchyid::Parse('/') AS varbinary(892)), CAST(0x5AC0 AS hierarchyid).ToString()"))
                .isEqualTo("0x|/1/1/");
        String point = sql.row("SELECT CAST(geography::Point(1, 2, 4326) AS varbinary(max))");

        assertThat(point).isEqualTo("0xE6100000010C000000000000F03F0000000000000040");
        assertThat(sql.row("SELECT CAST(" + point
                        + " AS geography).STSrid, geography::STGeomFromText('POINT(2 1)', 4326)"))
                .isEqualTo("4326|" + point);
    }

    @Test
    void largeAndSpatialTypesCannotBeSorted() {
        sql.run("CREATE TABLE large (x xml, n ntext, g geometry)");

        assertThat(sql.error("SELECT x FROM large ORDER BY x")).isEqualTo(305);
        assertThat(sql.error("SELECT n FROM large ORDER BY n")).isEqualTo(306);
        assertThat(sql.error("SELECT 1 FROM large WHERE n = N'a'")).isEqualTo(402);
        assertThat(sql.error("SELECT 1 FROM large WHERE g = g")).isEqualTo(403);
    }

    @Test
    void aVectorAsTextShowsEightDigitsAndJsonLosesItsSpaces() {
        assumeTrue(!sql.row("SELECT TYPE_NAME(244)").equals("null"), "json and vector came with SQL Server 2025");
        sql.run(
                "CREATE TABLE modern (e vector(2), j json)",
                "INSERT modern VALUES ('[1, 0.1]', '{ \"a b\": [1, 2] }')");

        assertThat(sql.row("SELECT CAST(e AS varchar(max)), CAST(j AS nvarchar(max)) FROM modern"))
                .isEqualTo("[1.0000000e+000,1.0000000e-001]|{\"a b\":[1,2]}");
        assertThat(
                        sql.row(
                                "SELECT vector_dimensions, system_type_id FROM sys.columns WHERE object_id = OBJECT_ID('modern') AND name = 'e'"))
                .isEqualTo("2|165");
    }
}
