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
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A task's partitions, and whether Kafka's consumer stands where the destination does in each. */
public final class PartitionOffsets {
    private static final Logger LOG = LoggerFactory.getLogger(PartitionOffsets.class);
    /**
     * How many offsets may be skipped unremarked: a transaction's marker takes one, and a restarted producer can add
     * another.
     */
    private static final int MARKERS = 2;

    private final BiConsumer<TopicPartition, Long> seek;
    private final Map<TopicPartition, PartitionProgress> progress = new HashMap<>();
    private final Set<TopicPartition> unknown = new HashSet<>();
    /** Their records in the current batch lie past a gap. That holds for as long as the batch is redelivered. */
    private final Set<TopicPartition> rewinding = new HashSet<>();

    private final Set<TopicPartition> warned = new HashSet<>();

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

    /** Kafka skips expired records without a word, and offsets can't tell them from compacted or aborted ones. */
    public void warnOfSkips(List<DecodedRecord> batch) {
        firsts(batch).forEach((partition, offset) -> {
            long expected = progress(partition).nextOffset();
            if (offset > expected + MARKERS && !isRewinding(partition) && warned.add(partition)) {
                LOG.warn(
                        "{} goes on at offset {}, and the destination stands at {}. That is harmless if the records between were compacted, aborted or filtered out. If they expired, mark their table for a new copy, and let the topic be compacted.",
                        partition,
                        offset,
                        expected);
            }
        });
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

    public static ConnectException topicRecreated(DecodedRecord event, long nextOffset) {
        return new ConnectException(
                "The destination has applied " + event.partition() + " up to offset " + nextOffset + ", yet offset "
                        + event.offset()
                        + " holds a newer change, so the topic was deleted and created again. Stop the sink and reset its offsets (DELETE /connectors/<name>/offsets); if it had not caught up with the old topic, mark its tables for a new copy.");
    }
}
