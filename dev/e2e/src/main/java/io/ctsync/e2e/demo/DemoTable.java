package io.ctsync.e2e.demo;

import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * A table of the demo, and how to make up its rows.
 *
 * @param identity the name of an identity column that leads the key, or empty
 * @param constraints statements that add its indexes and foreign keys
 */
public record DemoTable(String name, String identity, List<Key> keys, List<Field> fields, List<String> constraints) {
    /** A key column, with the literal that it has in the row of a given number. */
    public record Key(String name, String type, IntFunction<String> literal) {}

    public record Field(String name, String type, Function<Random, String> literal) {
        boolean isVariant() {
            return type.equals("sql_variant");
        }
    }

    /** A parent comes before its child. */
    public static final List<DemoTable> ALL = List.of(
            new DemoTable(
                    "tbl_1",
                    "id1",
                    List.of(new Key("id2", "int", Integer::toString)),
                    List.of(
                            new Field("fld1", "varchar(10)", Literals::latinText),
                            new Field("fld2", "sql_variant", Literals::variant)),
                    List.of()),
            new DemoTable(
                    "customers",
                    "",
                    List.of(new Key("code", "varchar(12)", row -> "'C-" + row + "'")),
                    List.of(
                            new Field("name", "nvarchar(60)", Literals::unicodeText),
                            new Field("country", "char(10)", Literals::latinText),
                            new Field("active", "bit", random -> Literals.below(random, 2)),
                            new Field("born", "date", Literals::date),
                            new Field("credit", "money", random -> Literals.decimal(random, 4)),
                            new Field("notes", "nvarchar(max)", Literals::longText),
                            new Field("card", "uniqueidentifier", Literals::guid)),
                    List.of("CREATE UNIQUE INDEX customers_card ON dbo.customers (card) WHERE card IS NOT NULL")),
            new DemoTable(
                    "orders",
                    "",
                    List.of(new Key("id", "uniqueidentifier", DemoTable::guidOfRow)),
                    List.of(
                            new Field("customer", "varchar(12)", DemoTable::someCustomer),
                            new Field("placed", "datetimeoffset(7)", Literals::offsetTimestamp),
                            new Field("shipped", "datetime2(7)", random -> Literals.timestamp(random, 7)),
                            new Field("billed", "datetime", random -> Literals.timestamp(random, 3)),
                            new Field("delivery_at", "time(3)", Literals::time),
                            new Field("total", "decimal(18,2)", random -> Literals.decimal(random, 2)),
                            new Field("signature", "varbinary(16)", Literals::bytes)),
                    List.of("ALTER TABLE dbo.orders ADD CONSTRAINT orders_customer FOREIGN KEY (customer)"
                            + " REFERENCES dbo.customers (code) ON DELETE SET NULL ON UPDATE CASCADE")),
            new DemoTable(
                    "order_lines",
                    "",
                    List.of(
                            new Key("order_no", "bigint", row -> Long.toString(5_000_000_000L + row / 5)),
                            new Key("line_no", "smallint", row -> Integer.toString(row % 5))),
                    List.of(
                            new Field("quantity", "tinyint", random -> Literals.below(random, 256)),
                            new Field("weight", "float", Literals::floating),
                            new Field("discount", "real", Literals::floating),
                            new Field("batch", "uniqueidentifier", Literals::guid)),
                    List.of()));

    /** Customers come and go, so the server picks one that exists. */
    private static String someCustomer(Random random) {
        return "(SELECT MIN(code) FROM dbo.customers WHERE code >= 'C-" + random.nextInt(RandomChanges.INITIAL_ROWS)
                + "')";
    }

    private static String guidOfRow(int row) {
        Random ofRow = new Random(row);
        return "'" + new UUID(ofRow.nextLong(), ofRow.nextLong()) + "'";
    }

    /** SQL Server refuses to truncate such a table. */
    public boolean isReferredTo() {
        return ALL.stream()
                .flatMap(table -> table.constraints.stream())
                .anyMatch(constraint -> constraint.contains("REFERENCES dbo." + name + " "));
    }

    List<String> keyColumns() {
        return Stream.concat(Stream.of(identity), keys.stream().map(Key::name))
                .filter(column -> !column.isEmpty())
                .toList();
    }

    List<String> columns() {
        return Stream.concat(keyColumns().stream(), fields.stream().map(Field::name))
                .toList();
    }

    String[] createStatements() {
        StringBuilder columns = new StringBuilder(identity.isEmpty() ? "" : identity + " int IDENTITY, ");
        keys.forEach(key -> columns.append(key.name() + " " + key.type() + " NOT NULL, "));
        fields.forEach(field -> columns.append(field.name() + " " + field.type() + " NULL, "));
        Stream<String> table = Stream.of(
                "CREATE TABLE dbo." + name + " (" + columns + "PRIMARY KEY (" + String.join(", ", keyColumns()) + "))",
                "ALTER TABLE dbo." + name + " ENABLE CHANGE_TRACKING");
        return Stream.concat(table, constraints.stream()).toArray(String[]::new);
    }
}
