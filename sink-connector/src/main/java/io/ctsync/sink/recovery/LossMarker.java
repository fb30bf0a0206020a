package io.ctsync.sink.recovery;

import io.ctsync.common.wire.ControlMessage;
import io.ctsync.common.wire.ControlRecord;
import io.ctsync.sink.cluster.Cluster;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.model.Change;
import io.ctsync.sink.state.CopyNeeds;
import io.ctsync.sink.state.CopyState;
import io.ctsync.sink.state.PartitionProgress;
import io.ctsync.sink.state.Replica;
import io.ctsync.sink.state.StateTables;
import io.ctsync.sink.write.OffsetCommitter;
import io.ctsync.sink.write.PartitionOffsets;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Finds the tables whose records Kafka has lost, and marks them as needing a copy. */
public final class LossMarker {
    private final Cluster cluster;
    private final SinkConfig config;
    private final StateTables state;
    private final CopyNeeds needs;
    private final OffsetCommitter committer;

    /** The records that say whose a partition's lost ones were may be on their way still. */
    private final Map<TopicPartition, TopicEnds> awaited = new HashMap<>();

    private @Nullable TopicEnds awaitedStarts;
    private Set<CopyState> unstarted = Set.of();

    public LossMarker(
            Cluster cluster, SinkConfig config, StateTables state, CopyNeeds needs, OffsetCommitter committer) {
        this.cluster = cluster;
        this.config = config;
        this.state = state;
        this.needs = needs;
        this.committer = committer;
    }

    /** Turns the losses that are noted with this task's offsets into marks. */
    public void markLosses() throws SQLException {
        PartitionOffsets offsets = committer.offsets();
        for (TopicPartition partition : offsets.known()) {
            PartitionProgress progress = offsets.progress(partition);
            if (!progress.topic().loss().isEmpty()) {
                TopicEnds ends = awaited.computeIfAbsent(
                        partition, unused -> TopicEnds.withControlTopics(cluster, config, Set.of(partition.topic())));
                if (committer.work().get(() -> mark(partition, progress, ends))) {
                    committer.commitOffsets(
                            Map.of(partition, progress.in(progress.topic().withLoss(""))));
                    awaited.remove(partition);
                }
            }
        }
    }

    /** Returns whether the loss is accounted for. */
    private boolean mark(TopicPartition partition, PartitionProgress progress, TopicEnds ends) throws SQLException {
        Set<String> tables = new HashSet<>(progress.stamps().keySet());
        if (tables.isEmpty() && !ends.arePassed(state.offsets())) {
            return false;
        }
        for (Change finished : state.notices().all(ControlMessage.CopyFinished.class)) {
            if (finished.notice() instanceof ControlMessage.CopyFinished notice
                    && (notice.topic().equals(partition.topic())
                            || notice.ends().stream()
                                    .anyMatch(end -> end.topic().equals(partition.topic())))) {
                tables.add(finished.table().origin().id());
            }
        }
        // Another connector's records belong to no table that could be marked.
        boolean isForeign = tables.isEmpty() && state.copies().all().stream().noneMatch(CopyState::underWay);
        boolean isPlaced = !tables.isEmpty();
        for (Replica replica : state.replicas().all()) {
            if (tables.remove(replica.source().id())) {
                needs.mark(replica.feed(), Long.MAX_VALUE, progress.topic().loss());
            }
        }
        return isForeign || (isPlaced && tables.isEmpty()) || config.naming().dependsOnTopic();
    }

    /** Marks the tables whose source went on with a copy that began before the topics did, as when those were deleted. */
    public void markCopiesWithoutStart() throws SQLException {
        committer.work().run(() -> {
            Set<CopyState> now = copiesWithoutStart();
            if (awaitedStarts == null && !now.isEmpty()) {
                unstarted = now;
                awaitedStarts = TopicEnds.withControlTopics(cluster, config, Set.of());
            }
            if (awaitedStarts != null && awaitedStarts.arePassed(state.offsets())) {
                awaitedStarts = null;
                for (CopyState copy : copiesWithoutStart()) {
                    if (unstarted.contains(copy)) {
                        needs.mark(copy.feed(), copy.generation(), "Its topics no longer hold its copy.");
                    }
                }
            }
        });
    }

    private Set<CopyState> copiesWithoutStart() throws SQLException {
        Set<CopyState> found = new HashSet<>();
        for (CopyState copy : state.copies().all()) {
            if (copy.awaitsEnd()
                    && copy.finish() == null
                    && state.notices().lacksStart(copy.feed().origin(), copy.generation())
                    && hasReadAllControl(copy)) {
                found.add(copy);
            }
        }
        return found;
    }

    /** An earlier release kept no notices. */
    private boolean hasReadAllControl(CopyState copy) throws SQLException {
        String control = ControlRecord.topic(copy.feed().origin().server());
        return state
                .offsets()
                .read(state.offsets().partitions().stream()
                        .filter(partition -> partition.topic().equals(control))
                        .toList())
                .values()
                .stream()
                .allMatch(progress -> progress.topic().fromStart());
    }
}
