package io.ctsync.e2e.demo;

import io.ctsync.e2e.demo.DemoTable.Field;
import io.ctsync.e2e.demo.DemoTable.Key;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes up one table's DML. The keys come from a small range, so that the same rows change, go and come back. */
final class RandomChanges {
    static final int INITIAL_ROWS = 500;
    private static final int KEY_RANGE = 800;

    private final DemoTable table;
    private final Random random;
    private final BitSet present = new BitSet();

    RandomChanges(DemoTable table, Random random) {
        this.table = table;
        this.random = random;
    }

    String initialRows() {
        return insert(IntStream.range(0, INITIAL_ROWS));
    }

    /** Empties the table and puts some rows back, so that a new copy has rows both to bring and to remove. */
    String[] truncation() {
        present.clear();
        return new String[] {"TRUNCATE TABLE dbo." + table.name(), insert(IntStream.range(0, INITIAL_ROWS / 2))};
    }

    /** A statement that changes exactly one row, apart from what a foreign key cascades to. */
    String next() {
        int row = random.nextInt(KEY_RANGE);
        if (!present.get(row)) {
            return insert(IntStream.of(row));
        }
        String where = " WHERE " + key(row, " AND ");
        int choice = random.nextInt(10);
        if (choice < 3) {
            present.clear(row);
            return "DELETE FROM dbo." + table.name() + where;
        }
        if (choice == 3) {
            int moved = present.nextClearBit(random.nextInt(KEY_RANGE));
            present.set(moved);
            present.clear(row);
            return "UPDATE dbo." + table.name() + " SET " + key(moved, ", ") + where;
        }
        Field field = table.fields().get(random.nextInt(table.fields().size()));
        return "UPDATE dbo." + table.name() + " SET " + field.name() + " = " + value(field) + where;
    }

    private String insert(IntStream rows) {
        String columns = Stream.concat(
                        table.keys().stream().map(Key::name),
                        table.fields().stream().map(Field::name))
                .collect(Collectors.joining(", "));
        return rows.mapToObj(this::newRow)
                .collect(
                        Collectors.joining(", ", "INSERT INTO dbo." + table.name() + " (" + columns + ") VALUES ", ""));
    }

    private String newRow(int row) {
        present.set(row);
        return Stream.concat(
                        table.keys().stream().map(key -> key.literal().apply(row)),
                        table.fields().stream().map(this::value))
                .collect(Collectors.joining(", ", "(", ")"));
    }

    private String key(int row, String separator) {
        return table.keys().stream()
                .map(key -> key.name() + " = " + key.literal().apply(row))
                .collect(Collectors.joining(separator));
    }

    private String value(Field field) {
        return random.nextInt(10) == 0 ? "NULL" : field.literal().apply(random);
    }
}
