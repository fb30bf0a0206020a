package io.ctsync.sink.apply;

import io.ctsync.sink.record.Event;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Counts each error until the batch that met it is committed. A write that succeeds isn't enough: a publication gets
 * back to its error only after it has read its window again, in later calls.
 */
public final class Setbacks {
    private static final int MAX_REMEMBERED = 1000;

    private record Setback(int times, Map<TopicPartition, Long> lastOffsets) {}

    private final Map<String, Setback> byMessage = new HashMap<>();

    /** Returns how often the error has come, this time included. */
    public int count(Throwable error, List<Event> batch) {
        if (byMessage.size() > MAX_REMEMBERED) {
            byMessage.clear();
        }
        Map<TopicPartition, Long> lastOffsets = new HashMap<>();
        batch.forEach(event -> lastOffsets.put(event.partition(), event.offset()));
        String message = String.valueOf(error.getMessage());
        Setback earlier = byMessage.get(message);
        int times = earlier == null ? 1 : earlier.times() + 1;
        byMessage.put(message, new Setback(times, lastOffsets));
        return times;
    }

    public void forgetOvercome(Assignment assignment) {
        byMessage
                .values()
                .removeIf(setback -> setback.lastOffsets().entrySet().stream()
                        .allMatch(last -> assignment.progress(last.getKey()).nextOffset() > last.getValue()));
    }

    /** For when partitions are lost, whose batches this task will never commit. */
    public void forgetAll() {
        byMessage.clear();
    }
}
