package io.ctsync.sink.write;

import io.ctsync.sink.model.DecodedRecord;
import io.ctsync.sink.state.PartitionProgress;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** A task's partitions, and whether Kafka's consumer stands where the destination does in each. */
public final class PartitionOffsets {

    private final BiConsumer<TopicPartition, Long> seek;
    private final Map<TopicPartition, PartitionProgress> progress = new HashMap<>();
    private final Set<TopicPartition> unknown = new HashSet<>();
    /** Their records in the current batch lie past a gap. That holds for as long as the batch is redelivered. */
    private final Set<TopicPartition> rewinding = new HashSet<>();

    public PartitionOffsets(BiConsumer<TopicPartition, Long> seek) {
        this.seek = seek;
    }

    public void add(Collection<TopicPartition> partitions) {
        remove(partitions);
        unknown.addAll(partitions);
    }

    public void remove(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> {
            progress.remove(partition);
            unknown.remove(partition);
            rewinding.remove(partition);
        });
    }

    /** After a failure, a commit may or may not have happened, and the destination may have failed over. */
    public void doubt() {
        unknown.addAll(progress.keySet());
    }

    public boolean isKnown() {
        return unknown.isEmpty();
    }

    /** Only what the destination committed, for the consumer group's lag figures. */
    public Map<TopicPartition, OffsetAndMetadata> committed(Map<TopicPartition, OffsetAndMetadata> consumed) {
        Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();
        consumed.forEach((partition, offset) -> {
            if (progress(partition).stored()) {
                committed.put(
                        partition,
                        new OffsetAndMetadata(
                                Math.min(offset.offset(), progress(partition).nextOffset())));
            }
        });
        return committed;
    }

    public Set<TopicPartition> unknown(List<DecodedRecord> batch) {
        firsts(batch).keySet().stream()
                .filter(partition -> !progress.containsKey(partition))
                .forEach(unknown::add);
        return Set.copyOf(unknown);
    }

    /** Takes what the destination says, and moves the consumer where that isn't what was believed. */
    public void learn(
            Set<TopicPartition> partitions, Map<TopicPartition, PartitionProgress> stored, List<DecodedRecord> batch) {
        Map<TopicPartition, Long> firstOffsets = firsts(batch);
        partitions.forEach(partition -> {
            PartitionProgress now = stored.getOrDefault(partition, PartitionProgress.NONE);
            PartitionProgress believed = progress.put(partition, now);
            Long first = firstOffsets.get(partition);
            if ((believed == null || believed.nextOffset() != now.nextOffset())
                    && (first == null || first > now.nextOffset())) {
                seek.accept(partition, now.nextOffset());
                if (first != null) {
                    rewinding.add(partition);
                }
            }
            unknown.remove(partition);
        });
    }

    public PartitionProgress progress(TopicPartition partition) {
        return progress.getOrDefault(partition, PartitionProgress.NONE);
    }

    /** The partitions whose progress is known. */
    public Set<TopicPartition> known() {
        return progress.keySet().stream()
                .filter(partition -> !unknown.contains(partition))
                .collect(Collectors.toSet());
    }

    public boolean isRewinding(TopicPartition partition) {
        return rewinding.contains(partition);
    }

    public void applied(Map<TopicPartition, PartitionProgress> committed) {
        progress.putAll(committed);
    }

    /** Has these partitions sought again, since the consumer is past records that were never applied. */
    public void reread(Collection<TopicPartition> partitions) {
        partitions.stream()
                .filter(partition -> progress.remove(partition) != null)
                .forEach(unknown::add);
    }

    public void batchDone() {
        rewinding.clear();
    }

    private static Map<TopicPartition, Long> firsts(List<DecodedRecord> batch) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        TopicPartition last = null;
        for (DecodedRecord event : batch) {
            if (event.partition() != last) {
                last = event.partition();
                offsets.putIfAbsent(last, event.offset());
            }
        }
        return offsets;
    }
}
