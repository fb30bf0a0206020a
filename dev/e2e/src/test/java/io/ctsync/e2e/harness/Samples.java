package io.ctsync.e2e.harness;

import java.util.List;
import java.util.stream.Stream;

/** Each type with values at its limits, as T-SQL. */
public final class Samples {
    public record Type(String declaration, boolean canBeKey, List<String> values) {
        public String cast(String value) {
            return "CAST(" + value + " AS " + declaration.replaceFirst(" COLLATE.*", "") + ")";
        }
    }

    public static final List<Type> EVERYDAY = List.of(
            key("bit", "0", "1"),
            key("tinyint", "0", "255", "128"),
            key("smallint", "-32768", "32767"),
            key("int", "-2147483648", "2147483647", "0"),
            key("bigint", "'-9223372036854775808'", "9223372036854775807", "9007199254740993"),
            key("decimal(38,0)", "'" + "9".repeat(38) + "'", "'-" + "9".repeat(38) + "'", "0"),
            key("decimal(38,38)", "'0." + "9".repeat(38) + "'", "'-0." + "0".repeat(37) + "1'", "0"),
            key("numeric(10,2)", "-0.01", "99999999.99", "1.5"),
            key("money", "'-922337203685477.5808'", "'922337203685477.5807'", "0.0001"),
            key("smallmoney", "-214748.3648", "214748.3647"),
            key("real", "-3.4028234E38", "1.17549435E-38", "0.1E0", "0"),
            key("float", "1.7976931348623157E308", "-2.2250738585072014E-308", "0.30000000000000004E0", "0"),
            key("char(5)", "''", "'ab'", "N'é€ÿ'", "'12345'"),
            key(
                    "varchar(20)",
                    "''",
                    "'a''; DROP TABLE t --'",
                    "N'€' + NCHAR(129)",
                    "'tab' + NCHAR(9) + '\\N\\' + NCHAR(10) + NCHAR(13)",
                    "'end '"),
            key("nchar(4)", "''", "N'😀'", "N'日本語'"),
            key("nvarchar(10)", "''", "N'😀😀😀😀😀'", "N'אב?{}'", "'NULL'"),
            key("binary(3)", "0x00", "0xFF00FF"),
            key("varbinary(4)", "0x", "0x5C4E", "0xFFFFFFFF"),
            key(
                    "uniqueidentifier",
                    "'00000000-0000-0000-0000-000000000000'",
                    "'FFFFFFFF-0000-0000-0000-000000000001'",
                    "'6F9619FF-8B86-D011-B42D-00C04FC964FF'"),
            key("date", "'0001-01-01'", "'9999-12-31'", "'1582-10-10'"),
            key("time(7)", "'00:00:00'", "'23:59:59.9999999'", "'02:30:00.0000001'"),
            key("time(0)", "'23:59:59'", "'00:00:00'"),
            key("smalldatetime", "'1900-01-01T00:00:00'", "'2079-06-06T23:59:00'"),
            key("datetime", "'1753-01-01T00:00:00'", "'9999-12-31T23:59:59.997'", "'2024-03-10T02:30:00.003'"),
            key(
                    "datetime2(7)",
                    "'0001-01-01T00:00:00'",
                    "'9999-12-31T23:59:59.9999999'",
                    "'1582-10-10T01:02:03.1234567'"),
            key("datetime2(3)", "'1969-12-31T23:59:59.999'", "'2024-03-10T02:30:00'"),
            key(
                    "datetimeoffset(7)",
                    "'0001-01-01T00:00:00-14:00'",
                    "'9999-12-31T23:59:59.9999999+14:00'",
                    "'1582-10-10T00:00:00+05:45'"),
            key("datetimeoffset(0)", "'2024-01-01T00:00:00+00:00'", "'2024-06-01T00:00:00-00:30'"),
            key(
                    "sql_variant",
                    "CAST(7 AS tinyint)",
                    "CAST(-1.50 AS decimal(9,2))",
                    "CAST(N'日\"\\' AS nvarchar(9))",
                    "CAST('x' AS char(3))"));

    public static final List<Type> RARE = List.of(
            value("varchar(8000)", "REPLICATE('x', 8000)", "''"),
            value("nvarchar(4000)", "REPLICATE(N'ж', 4000)"),
            value("varchar(max)", "REPLICATE(CAST(N'é' AS varchar(max)), 20000)", "''"),
            value("nvarchar(max)", "REPLICATE(CAST(N'😀' AS nvarchar(max)), 9000)", "''"),
            value("varbinary(max)", "REPLICATE(CAST('ab' AS varchar(max)), 9000)", "0x"),
            value("text", "'legacy'", "''"),
            value("ntext", "N'älter 😀'", "N''"),
            value("image", "0x00FF", "0x"),
            value("xml", "N'<a b=\"1\">é&amp;<c/></a>'", "N''"),
            key("hierarchyid", "'/'", "'/1/'", "'/1/-3.5/'", "'/10/'"),
            value("geography", "geography::Point(47.5, -122.25, 4326)"),
            value("geometry", "geometry::STGeomFromText('POINT (3 4)', 27700)"));

    /** SQL Server 2025 and Azure SQL. */
    public static final List<Type> NEWEST = List.of(
            value("json", "N'{\"a\":[1,\"é\"]}'", "N'[]'"),
            value("vector(3)", "'[0.1, -16777215, 1.00000012]'", "'[0, 0, 0]'"));

    private Samples() {}

    public static List<Type> common() {
        return Stream.concat(EVERYDAY.stream(), RARE.stream()).toList();
    }

    private static Type key(String declaration, String... values) {
        return new Type(declaration, true, List.of(values));
    }

    private static Type value(String declaration, String... values) {
        return new Type(declaration, false, List.of(values));
    }
}
