package io.ctsync.source.table;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Puts first the tables that have waited longest, so that work which is cut short starves none. */
public final class RoundRobin {
    private final Map<TableStream, Long> last = new HashMap<>();
    private long count;

    public List<TableStream> order(Stream<TableStream> streams) {
        return streams.sorted(Comparator.comparingLong(stream -> last.getOrDefault(stream, 0L)))
                .toList();
    }

    public void take(TableStream stream) {
        last.put(stream, ++count);
    }
}
