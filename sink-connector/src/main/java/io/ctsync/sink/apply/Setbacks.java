package io.ctsync.sink.apply;

import io.ctsync.sink.record.Event;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Counts each error until the batch that met it is committed. A write that succeeds isn't enough: a publication gets
 * back to its error only after it has read its window again, in later calls.
 */
public final class Setbacks {

    private record Setback(int times, Map<TopicPartition, Long> lastOffsets) {}

    private final Map<List<Object>, Setback> byKind = new HashMap<>();

    /** Returns how often an error of this kind has come, this time included. */
    public int count(Throwable error, List<Event> batch) {

        Map<TopicPartition, Long> lastOffsets = new HashMap<>();
        batch.forEach(event -> lastOffsets.put(event.partition(), event.offset()));
        List<Object> kind = kindOf(error);
        Setback earlier = byKind.get(kind);
        int times = earlier == null ? 1 : earlier.times() + 1;
        byKind.put(kind, new Setback(times, lastOffsets));
        return times;
    }

    public void forgetOvercome(Assignment assignment) {
        byKind.values()
                .removeIf(setback -> setback.lastOffsets().entrySet().stream()
                        .allMatch(last -> assignment.progress(last.getKey()).nextOffset() > last.getValue()));
    }

    /** For when partitions are lost, whose batches this task will never commit. */
    public void forgetAll() {
        byKind.clear();
    }

    /** The message is no part of it, since it can hold a name, a key or a time that differs at every attempt. */
    private static List<Object> kindOf(Throwable error) {
        return error instanceof SQLException refused
                ? List.of(String.valueOf(refused.getSQLState()), refused.getErrorCode())
                : List.of(error.getClass());
    }
}
