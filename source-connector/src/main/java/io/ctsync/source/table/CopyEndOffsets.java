package io.ctsync.source.table;

import io.ctsync.common.wire.ControlMessage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Where Kafka put the rows that this run sent of one copy. The producer's thread reports them. */
final class CopyEndOffsets {
    /** Keys hash evenly, so the odds that this many rows per partition miss one are about 1 in 10^14. */
    private static final int ROWS_PER_PARTITION = 32;

    private final Map<TopicPartition, Long> ends = new ConcurrentHashMap<>();
    private final AtomicLong written = new AtomicLong();
    private long queued;
    private long repeated;
    private List<Object> lastRepeated = List.of();
    private boolean hasEveryRow;

    CopyEndOffsets(boolean fromFirstRow) {
        this.hasEveryRow = fromFirstRow;
    }

    void written(@Nullable RecordMetadata where) {
        if (where != null) {
            ends.merge(new TopicPartition(where.topic(), where.partition()), where.offset(), Math::max);
        }
        written.incrementAndGet();
    }

    void queued() {
        queued++;
    }

    boolean areIn() {
        return written.get() == queued;
    }

    /**
     * An earlier run's offsets are lost, but a later row in each partition stands for them. This is how many more rows it
     * takes to be sure of one in each.
     */
    int rowsToRepeat() {
        long needed = ROWS_PER_PARTITION * (ends.size() + 1L);
        return hasEveryRow || Math.max(queued - repeated, repeated) >= needed ? 0 : Math.toIntExact(needed - repeated);
    }

    List<Object> lastRepeated() {
        return lastRepeated;
    }

    void repeated(List<Object> key) {
        repeated++;
        lastRepeated = key;
    }

    void repeatedEveryRow() {
        hasEveryRow = true;
    }

    List<ControlMessage.CopyFinished.End> ends() {
        return ends.entrySet().stream()
                .map(end -> new ControlMessage.CopyFinished.End(
                        end.getKey().topic(), end.getKey().partition(), end.getValue()))
                .toList();
    }
}
