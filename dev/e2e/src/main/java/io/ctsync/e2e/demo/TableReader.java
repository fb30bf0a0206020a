package io.ctsync.e2e.demo;

import io.ctsync.e2e.demo.DemoTable.Field;
import io.ctsync.testkit.TestDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Reads the demo's tables with queries that share no code with the connectors. */
public final class TableReader {
    private TableReader() {}

    /** The rows of all tables. */
    public static long count(TestDatabase database) {
        return DemoTable.ALL.stream().mapToLong(table -> count(database, table)).sum();
    }

    static long count(TestDatabase database, DemoTable table) {
        return ((Number) database.query("SELECT COUNT(*) FROM " + quotedName(table))
                        .get(0)
                        .get(0))
                .longValue();
    }

    /** One value for each of {@link DemoTable#columns}. */
    static List<List<Object>> rows(TestDatabase database, DemoTable table) {
        boolean postgres = database.jdbcUrl().isPostgres();
        List<String> selected =
                table.keyColumns().stream().map(TableReader::quote).collect(Collectors.toList());
        for (Field field : table.fields()) {
            String column = quote(field.name());
            selected.addAll(field.isVariant() && !postgres ? VariantValue.expressions(column) : List.of(column));
        }
        return database.query("SELECT " + String.join(", ", selected) + " FROM " + quotedName(table)).stream()
                .map(row -> withVariants(table, row, postgres))
                .toList();
    }

    private static List<Object> withVariants(DemoTable table, List<Object> selected, boolean postgres) {
        int next = table.keyColumns().size();
        List<Object> row = new ArrayList<>(selected.subList(0, next));
        for (Field field : table.fields()) {
            if (!field.isVariant()) {
                row.add(selected.get(next++));
            } else if (postgres) {
                row.add(VariantValue.fromJson((String) selected.get(next++)));
            } else {
                int end = next + VariantValue.expressions(field.name()).size();
                row.add(VariantValue.fromSqlServer(selected.subList(next, end)));
                next = end;
            }
        }
        return row;
    }

    private static String quotedName(DemoTable table) {
        return quote("dbo") + "." + quote(table.name());
    }

    private static String quote(String name) {
        return '"' + name + '"';
    }
}
