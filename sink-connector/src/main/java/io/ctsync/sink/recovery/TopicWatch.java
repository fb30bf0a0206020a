package io.ctsync.sink.recovery;

import io.ctsync.common.wire.ControlRecord;
import io.ctsync.sink.cluster.Cluster;
import io.ctsync.sink.model.DecodedRecord;
import io.ctsync.sink.state.PartitionProgress;
import io.ctsync.sink.state.TopicState;
import io.ctsync.sink.write.OffsetCommitter;
import io.ctsync.sink.write.PartitionOffsets;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Notices the records that Kafka skips without a word, and notes the loss with their partition's offset. */
public final class TopicWatch {
    private static final Logger LOG = LoggerFactory.getLogger(TopicWatch.class);

    /** A transaction's marker takes one offset, and a restarted producer can add another. */
    private static final int MARKERS = 2;

    private static final long LONGEST_REFRESH_MS = Duration.ofHours(1).toMillis();

    private final Cluster cluster;
    private final OffsetCommitter committer;
    private final PartitionOffsets offsets;
    private final Set<TopicPartition> checked = new HashSet<>();

    public TopicWatch(Cluster cluster, OffsetCommitter committer) {
        this.cluster = cluster;
        this.committer = committer;
        this.offsets = committer.offsets();
    }

    public boolean hasCheckedAll() {
        return checked.containsAll(offsets.known());
    }

    /** Has every partition checked again. */
    public void wake() {
        checked.clear();
    }

    /**
     * Asks Kafka about the partitions that weren't checked since the last {@link #wake}.
     *
     * @param remade those whose records have shown that their topic is a new one
     * @return those that must be read from their start
     */
    public Set<TopicPartition> check(Set<TopicPartition> remade) throws SQLException {
        Set<TopicPartition> due = offsets.known();
        due.removeIf(partition -> checked.contains(partition) && !remade.contains(partition));
        if (due.isEmpty()) {
            return Set.of();
        }
        Map<String, Cluster.Topic> topics = describe(due);
        Map<TopicPartition, Long> starts = cluster.starts(due);
        Map<TopicPartition, Long> ends = cluster.ends(due);
        Map<TopicPartition, PartitionProgress> next = new HashMap<>();
        Set<TopicPartition> restarted = new HashSet<>();
        for (TopicPartition partition : due) {
            PartitionProgress before = offsets.progress(partition);
            Cluster.Topic topic = topics.get(partition.topic());
            long end = ends.getOrDefault(partition, Long.MAX_VALUE);
            PartitionProgress now = before;
            if (remade.contains(partition)
                    || end < before.nextOffset()
                    || (topic != null && isAnother(before.topic(), topic))) {
                restarted.add(partition);
                now = losing(before, partition, "was deleted and created again").jumpedTo(0);
            }
            if (topic != null) {
                now = refreshed(
                        afterExpiry(now, partition, starts.getOrDefault(partition, 0L)),
                        partition,
                        topic,
                        end,
                        !before.stored());
            }
            if (!now.equals(before)) {
                next.put(partition, now);
            }
        }
        committer.commitOffsets(next);
        checked.addAll(due);
        return restarted;
    }

    /** Looks into the offsets that the table layout's batch passes over. One alone is a transaction's marker. */
    public void checkSkips(List<DecodedRecord> batch) throws SQLException {
        Map<TopicPartition, Long> expected = new HashMap<>();
        Set<TopicPartition> skipping = new HashSet<>();
        for (DecodedRecord event : batch) {
            long next = expected.computeIfAbsent(
                    event.partition(), partition -> offsets.progress(partition).nextOffset());
            if (event.offset() + (event.isFiller() ? 1 : 0) > next + 1 && !offsets.isRewinding(event.partition())) {
                skipping.add(event.partition());
            }
            expected.put(event.partition(), Math.max(next, event.offset() + 1));
        }

        if (skipping.isEmpty()) {
            return;
        }
        Map<String, Cluster.Topic> topics = describe(skipping);
        Map<TopicPartition, Long> starts = cluster.starts(skipping);
        Map<TopicPartition, PartitionProgress> next = new HashMap<>();
        for (TopicPartition partition : skipping) {
            PartitionProgress before = offsets.progress(partition);
            Cluster.Topic topic = topics.get(partition.topic());
            long since = Math.max(before.timestamp(), before.topic().currentAtMs());
            if (starts.getOrDefault(partition, 0L) > before.nextOffset()) {
                next.put(partition, losing(before, partition, "expired before the sink had read it all"));
            } else if (topic != null
                    && before.topic().partitions() > 0
                    && cluster.nowMs() - since > topic.tombstoneMs()) {
                next.put(
                        partition,
                        losing(
                                before,
                                partition,
                                "was compacted while the sink was away for longer than its delete.retention.ms"));
            }
        }
        next.entrySet().removeIf(entry -> entry.getValue().equals(offsets.progress(entry.getKey())));
        committer.commitOffsets(next);
    }

    private Map<String, Cluster.Topic> describe(Set<TopicPartition> partitions) {
        return cluster.describe(partitions.stream().map(TopicPartition::topic).collect(Collectors.toSet()));
    }

    private static boolean isAnother(TopicState known, Cluster.Topic topic) {
        return !known.id().isEmpty() && !topic.id().isEmpty() && !known.id().equals(topic.id());
    }

    private PartitionProgress afterExpiry(PartitionProgress progress, TopicPartition partition, long start) {
        // The first release left an idle partition's offset before the markers that follow its last record.
        boolean isFirstLook = progress.stored() && progress.topic().partitions() == 0;
        if (start <= progress.nextOffset()) {
            return progress;
        }
        return (isFirstLook && start <= progress.nextOffset() + MARKERS
                        ? progress
                        : losing(progress, partition, "expired before the sink had read it all"))
                .jumpedTo(start);
    }

    private PartitionProgress refreshed(
            PartitionProgress progress, TopicPartition partition, Cluster.Topic topic, long end, boolean isNew) {
        TopicState known = progress.topic();
        boolean grew = known.partitions() > 0 && topic.partitions() > known.partitions();
        String loss = (grew
                        ? losing(progress, partition, "gained partitions, which upsets the order of a key's changes")
                        : progress)
                .topic()
                .loss();
        long nowMs = cluster.nowMs();
        boolean isCurrent = known.partitions() == 0
                || (progress.nextOffset() >= end
                        && nowMs - known.currentAtMs() > Math.min(LONGEST_REFRESH_MS, topic.tombstoneMs() / 4));
        return progress.in(new TopicState(
                topic.id(),
                topic.partitions(),
                isCurrent ? nowMs : known.currentAtMs(),
                known.fromStart() || isNew,
                loss));
    }

    /** A publication's sequence numbers show what is missing, and a control topic holds no rows. */
    private static PartitionProgress losing(PartitionProgress progress, TopicPartition partition, String what) {
        if (progress.sequenceNumber() != null
                || !progress.topic().loss().isEmpty()
                || (ControlRecord.mayBeTopic(partition.topic())
                        && progress.stamps().isEmpty())) {
            return progress;
        }
        String loss = "The topic " + partition.topic() + " " + what + ".";
        LOG.warn("{}", loss);
        return progress.in(progress.topic().withLoss(loss));
    }
}
