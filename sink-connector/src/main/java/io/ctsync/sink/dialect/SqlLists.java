package io.ctsync.sink.dialect;

import static java.util.stream.Collectors.joining;

import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Writes the lists that statements have: one item for each of some columns, by their places. */
public final class SqlLists {
    private SqlLists() {}

    public static String commas(IntStream places, IntFunction<String> item) {
        return places.mapToObj(item).collect(joining(", "));
    }

    public static String commas(int count, IntFunction<String> item) {
        return commas(IntStream.range(0, count), item);
    }

    public static String and(int count, IntFunction<String> condition) {
        return IntStream.range(0, count).mapToObj(condition).collect(joining(" AND "));
    }
}
