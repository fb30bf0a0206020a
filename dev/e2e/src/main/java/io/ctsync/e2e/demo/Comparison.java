package io.ctsync.e2e.demo;

import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Compares a table's rows at the source with those at a destination, value for value. */
public final class Comparison {
    private static final int MOST_CHARACTERS_SHOWN = 120;

    private Comparison() {}

    /**
     * One line per missing row, extra row or differing value.
     *
     * @param postgres expect what PostgreSQL can hold: microseconds, and an instant without its offset
     */
    static List<String> differences(
            DemoTable table, List<List<Object>> source, List<List<Object>> destination, boolean postgres) {
        int keySize = table.keyColumns().size();
        List<String> differences = new ArrayList<>();
        Map<List<String>, List<String>> unmatched = new HashMap<>();
        for (List<Object> row : source) {
            List<String> expected = texts(row, postgres ? Comparison::asPostgresHoldsIt : UnaryOperator.identity());
            unmatched.put(expected.subList(0, keySize), expected);
        }
        for (List<Object> row : destination) {
            List<String> actual = texts(row, UnaryOperator.identity());
            String where = table.name() + " " + actual.subList(0, keySize);
            List<String> expected = unmatched.remove(actual.subList(0, keySize));
            if (expected == null) {
                differences.add(where + " is extra");
                continue;
            }
            for (int i = keySize; i < expected.size(); i++) {
                if (!expected.get(i).equals(actual.get(i))) {
                    differences.add(where + ": " + table.columns().get(i) + " is " + shortened(actual.get(i))
                            + " instead of " + shortened(expected.get(i)));
                }
            }
        }
        unmatched.keySet().forEach(key -> differences.add(table.name() + " " + key + " is missing"));
        return differences;
    }

    /** How many rows these lines of {@link #differences} are about; each starts with its table and [key]. */
    public static long rowsIn(List<String> differences) {
        return differences.stream()
                .map(line -> line.split("]", 2)[0])
                .distinct()
                .count();
    }

    private static Object asPostgresHoldsIt(Object value) {
        if (value instanceof OffsetDateTime moment) {
            return moment.withOffsetSameInstant(ZoneOffset.UTC).truncatedTo(ChronoUnit.MICROS);
        }
        return value instanceof LocalDateTime moment ? moment.truncatedTo(ChronoUnit.MICROS) : value;
    }

    private static List<String> texts(List<Object> row, UnaryOperator<Object> adjustment) {
        return row.stream()
                .map(value -> text(value == null ? null : adjustment.apply(value)))
                .toList();
    }

    /** The two drivers give the same value as different classes, such as Short and Integer, or String and UUID. */
    private static String text(@Nullable Object value) {
        if (value == null) {
            return "NULL";
        } else if (value instanceof byte[] bytes) {
            return "0x" + HexFormat.of().formatHex(bytes);
        } else if (value instanceof UUID guid) {
            return text(guid.toString().toUpperCase(Locale.ROOT));
        }
        return value instanceof String ? "'" + value + "'" : value.toString();
    }

    private static String shortened(String text) {
        return text.length() <= MOST_CHARACTERS_SHOWN ? text : text.substring(0, MOST_CHARACTERS_SHOWN) + "...";
    }
}
