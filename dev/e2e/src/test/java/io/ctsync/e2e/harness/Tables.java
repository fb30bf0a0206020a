package io.ctsync.e2e.harness;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.testkit.TestDatabase;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compares a table on both sides through queries of its own, with none of the product's code. */
public final class Tables {
    private static final String COLUMNS = """
            SELECT c.name, ISNULL(TYPE_NAME(c.system_type_id), TYPE_NAME(c.user_type_id)), TYPE_NAME(c.user_type_id)
            FROM sys.columns AS c WHERE c.object_id = OBJECT_ID(?) AND c.is_column_set = 0 ORDER BY c.column_id""";

    private Tables() {}

    public static void assertEqual(TestDatabase from, TestDatabase to, String schema, String table) {
        Map<String, String> types = new LinkedHashMap<>();
        for (List<Object> column :
                from.query(COLUMNS, Destination.SQLSERVER.quote(schema) + "." + Destination.SQLSERVER.quote(table))) {
            String declared = (String) column.get(2);
            types.put(
                    (String) column.get(0),
                    Set.of("hierarchyid", "geometry", "geography", "vector", "json")
                                    .contains(declared)
                            ? declared
                            : (String) column.get(1));
        }
        boolean alike = Destination.of(to) == Destination.SQLSERVER;
        assertThat(read(to, schema, table, types, alike))
                .as("the rows of %s", table)
                .isEqualTo(read(from, schema, table, types, alike));
    }

    /** A query's rows as text, one line each, sorted. */
    public static List<String> rows(TestDatabase database, String query) {
        return database.query(query).stream()
                .map(row -> row.stream().map(Tables::plain).collect(joining("|")))
                .sorted()
                .toList();
    }

    private static String plain(Object value) {
        if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        }
        return value instanceof BigDecimal decimal ? decimal.toPlainString() : String.valueOf(value);
    }

    private static List<String> read(
            TestDatabase database, String schema, String table, Map<String, String> types, boolean alike) {
        Destination side = Destination.of(database);
        List<String> select = new ArrayList<>();
        List<String> selectedTypes = new ArrayList<>();
        types.forEach((name, type) -> side.pick(
                        onSqlServer(side.quote(name), type, alike), onPostgres(side.quote(name), type))
                .forEach(expression -> {
                    select.add(expression);
                    selectedTypes.add(type);
                }));
        return database
                .query("SELECT " + String.join(", ", select) + " FROM " + side.quote(schema) + "." + side.quote(table))
                .stream()
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(
                                i -> row.get(i) == null ? "NULL" : "<" + normal(row.get(i), selectedTypes.get(i)) + ">")
                        .collect(joining(" ")))
                .sorted()
                .toList();
    }

    /** Against PostgreSQL a variant is compared as text, which suits integer, decimal and string bases. */
    private static List<String> onSqlServer(String column, String type, boolean alike) {
        UnaryOperator<String> property =
                name -> "CAST(SQL_VARIANT_PROPERTY(" + column + ", '" + name + "') AS nvarchar(128))";
        return switch (type) {
            case "char", "varchar", "text", "xml", "json", "hierarchyid", "datetimeoffset" ->
                List.of("CAST(" + column + " AS nvarchar(max))");
            case "geometry", "geography" -> List.of("CAST(" + column + " AS varbinary(max))");
            case "sql_variant" ->
                alike
                        ? Stream.concat(
                                        Stream.of("BaseType", "Precision", "Scale", "MaxLength", "Collation")
                                                .map(property),
                                        Stream.of(column, "CAST(" + column + " AS nvarchar(max))"))
                                .toList()
                        : List.of(property.apply("BaseType"), "CAST(" + column + " AS nvarchar(max))");
            default -> List.of(column);
        };
    }

    private static List<String> onPostgres(String column, String type) {
        return switch (type) {
            case "sql_variant" -> List.of("split_part(" + column + " ->> 'type', '(', 1)", column + " ->> 'value'");
            case "vector", "json" -> List.of(column + "::text");
            default -> List.of(column);
        };
    }

    /** The driver gives a vector as an 8-byte header and its float32s. */
    private static List<Float> elements(Object vector) {
        if (vector instanceof byte[] bytes) {
            ByteBuffer buffer = ByteBuffer.wrap(bytes).order(java.nio.ByteOrder.LITTLE_ENDIAN);
            return IntStream.range(2, bytes.length / 4)
                    .mapToObj(i -> buffer.getFloat(4 * i))
                    .toList();
        }
        return Arrays.stream(vector.toString().replaceAll("[{}\\[\\]]", "").split(","))
                .map(Float::valueOf)
                .toList();
    }

    /** PostgreSQL may hold a time as text, and gives some values in other classes. */
    private static String normal(Object value, String type) {
        String text = plain(value);
        return switch (type) {
            case "uniqueidentifier" -> text.toUpperCase(Locale.ROOT);
            case "decimal", "numeric", "money", "smallmoney" ->
                new BigDecimal(text).stripTrailingZeros().toPlainString();
            case "time" -> LocalTime.parse(text).toString();
            case "datetime2" -> LocalDateTime.parse(text).toString();
            case "datetimeoffset" ->
                OffsetDateTime.parse(text.replaceFirst("(?<=^.{10}) ", "T").replace(" ", ""))
                        .toString();
            case "vector" -> elements(value).toString();
            default -> text;
        };
    }
}
