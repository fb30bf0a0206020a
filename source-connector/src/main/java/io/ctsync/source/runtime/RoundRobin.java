package io.ctsync.source.runtime;

import io.ctsync.source.table.TableStream;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Puts first the tables that have waited longest, so that work which is cut short starves none. */
final class RoundRobin {
    private final Map<TableStream, Long> last = new HashMap<>();
    private long count;

    List<TableStream> order(Stream<TableStream> streams) {
        return streams.sorted(Comparator.comparingLong(stream -> last.getOrDefault(stream, 0L)))
                .toList();
    }

    void take(TableStream stream) {
        last.put(stream, ++count);
    }
}
