package io.ctsync.source.runtime;

import io.ctsync.source.table.TableReader;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Puts first the tables that have waited longest, so that work which is cut short starves none. */
final class RoundRobin {
    private final Map<TableReader, Long> last = new HashMap<>();
    private long count;

    List<TableReader> order(Stream<TableReader> readers) {
        return readers.sorted(Comparator.comparingLong(reader -> last.getOrDefault(reader, 0L)))
                .toList();
    }

    void take(TableReader reader) {
        last.put(reader, ++count);
    }
}
