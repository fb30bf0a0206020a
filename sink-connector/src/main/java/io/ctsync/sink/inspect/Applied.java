package io.ctsync.sink.inspect;

import io.ctsync.common.model.Origin;
import io.ctsync.common.wire.ControlRecord;
import io.ctsync.common.wire.RecordVersion;
import io.ctsync.common.wire.SentTable;
import io.ctsync.sink.state.CopyState;
import io.ctsync.sink.state.PartitionProgress;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * How far the destination has applied one table.
 *
 * @param partitions those that have carried it, with the version of the last record applied from each
 * @param atomic whether they are a publication's, which is never applied in part
 */
public record Applied(Map<TopicPartition, Point> partitions, boolean atomic) {
    public record Point(long offset, long version) {}

    /**
     * How far the destination had applied every partition, at one moment.
     *
     * @param copies by their source tables
     */
    public record All(Map<TopicPartition, PartitionProgress> progress, Map<Origin, CopyState> copies) {
        public static final All NONE = new All(Map.of(), Map.of());

        public boolean isEmpty() {
            return progress.isEmpty();
        }

        public Applied of(SentTable table) {
            return Applied.of(table, progress, copies.get(table.origin()));
        }
    }

    private static Applied of(
            SentTable table, Map<TopicPartition, PartitionProgress> progress, @Nullable CopyState copy) {
        String id = table.origin().id();
        String control = ControlRecord.topic(table.origin().server());
        Map<TopicPartition, Point> checkpoints = new HashMap<>();
        Map<TopicPartition, Point> stamped = new HashMap<>();
        long ofRecords = progress.values().stream()
                .flatMap(partition -> Stream.ofNullable(partition.stamps().get(id)))
                .mapToLong(RecordVersion::generation)
                .max()
                .orElse(0);
        long generation = copy == null || copy.emptyAt() == null ? ofRecords : Math.max(ofRecords, copy.generation());
        if (copy != null && copy.emptyAt() != null && copy.generation() == generation) {
            stamped.put(new TopicPartition(control, 0), new Point(0, copy.emptyAt()));
        }
        progress.forEach((partition, state) -> {
            RecordVersion stamp = state.stamps().get(id);
            if (state.sequenceNumber() != null && partition.topic().equals(table.topic())) {
                checkpoints.put(
                        partition,
                        new Point(state.nextOffset(), state.appliedVersion().version()));
            } else if (stamp != null && !partition.topic().equals(control)) {
                // Versions compare only within a generation.
                stamped.put(
                        partition, new Point(state.nextOffset(), stamp.generation() == generation ? stamp.asOf() : -1));
            }
        });
        return new Applied(checkpoints.isEmpty() ? stamped : checkpoints, !checkpoints.isEmpty());
    }

    /** The highest, since a partition that gets no record stays at its last one for ever. Null if nothing has arrived. */
    public @Nullable Long version() {
        return partitions.values().stream()
                .map(Point::version)
                .max(Long::compare)
                .orElse(null);
    }

    /** Whether a partition has moved since then, and may have more to apply of what was true at this version. */
    public boolean isCatchingUp(Applied earlier, long version) {
        return partitions.entrySet().stream()
                .anyMatch(now -> now.getValue().version() <= version
                        && !now.getValue().equals(earlier.partitions.get(now.getKey())));
    }
}
