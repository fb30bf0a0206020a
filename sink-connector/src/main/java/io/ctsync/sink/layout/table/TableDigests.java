package io.ctsync.sink.layout.table;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.model.Origin;
import io.ctsync.common.wire.ControlMessage;
import io.ctsync.common.wire.ControlRecord;
import io.ctsync.common.wire.RecordVersion;
import io.ctsync.sink.cluster.Cluster;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.model.Change;
import io.ctsync.sink.recovery.RivalCheck;
import io.ctsync.sink.recovery.TopicEnds;
import io.ctsync.sink.state.CopyState;
import io.ctsync.sink.state.Feed;
import io.ctsync.sink.state.PartitionProgress;
import io.ctsync.sink.state.Replica;
import io.ctsync.sink.state.StateTables;
import io.ctsync.sink.state.UnitOfWork;
import io.ctsync.sink.write.BoundChange;
import io.ctsync.sink.write.CopyTracker;
import io.ctsync.sink.write.Verifier;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Verifies the table layout's tables, each at a moment when the sink has all its records up to the digest's version, and none after it. */
public record TableDigests(
        Cluster cluster, UnitOfWork work, StateTables state, CopyTracker copies, Verifier verifier, Pending pending) {

    /** The newest digest of each table. They outlast a connection and not a task, since the source sends more. */
    public static final class Pending {
        private final Map<Origin, Change> digests = new LinkedHashMap<>();
        private final Map<Origin, TopicEnds> ends = new HashMap<>();

        void add(Change digest) {
            digests.put(digest.table().origin(), digest);
            ends.remove(digest.table().origin());
        }

        private void remove(Origin table) {
            digests.remove(table);
            ends.remove(table);
        }

        public List<Origin> tables() {
            return List.copyOf(digests.keySet());
        }
    }

    public void verifyIfReady(Origin table) throws SQLException {
        SinkConfig config = copies.config();
        Change digest = requireNonNull(pending.digests.get(table));
        ControlMessage.Digest notice = (ControlMessage.Digest) requireNonNull(digest.notice());
        if (!config.maySkipRecords() && !config.naming().dependsOnTopic() && config.subscribesTo(notice.topic())) {
            TopicEnds ends = pending.ends.computeIfAbsent(
                    table,
                    unused -> TopicEnds.of(cluster, Set.of(notice.topic(), ControlRecord.topic(table.server()))));
            if (!work.get(() -> ends.arePassed(state.offsets()) && !isSweeping(table))) {
                return;
            }
            // Without the ends, nothing says that the rows have arrived.
            boolean hasEnds = notice.content().rows() == 0
                    || ends.ends().keySet().stream()
                            .anyMatch(partition -> partition.topic().equals(notice.topic()));
            work.run(() -> new RivalCheck(state.replicas(), copies.needs()).markIfOvertaken(digest));
            if (hasEnds && work.get(() -> standsAt(digest))) {
                for (BoundChange bound : verifier.router().bind(List.of(digest))) {
                    work.run(() -> verify(bound.binding(), digest, notice));
                }
            }
        }
        pending.remove(table);
    }

    private boolean isSweeping(Origin table) throws SQLException {
        return state.copies().finished().stream()
                .anyMatch(copy -> copy.feed().origin().equals(table));
    }

    private void verify(Binding binding, Change digest, ControlMessage.Digest notice) throws SQLException {
        // No task writes the table under this lock.
        CopyState copy = state.copies().lock(binding.table()).of(Feed.of(binding));
        Verifier.Result result = standsAt(digest)
                ? verifier.compare(binding, requireNonNull(digest.stamp()), notice.content())
                        .orElse(null)
                : null;
        if (result == null) {
            return;
        }
        verifier.record(notice.topic(), List.of(result));
        if (copy != null && copy.underWay() && copy.finish() == null && copy.generation() == result.generation()) {
            // The source sends a digest only after a copy, so the record that ended it is lost.
            copies.end(copy, result.isEqual());
            if (!result.isEqual()) {
                copies.distrust(copy, "Its topics no longer hold its copy.");
            }
        }
    }

    private boolean standsAt(Change digest) throws SQLException {
        Origin table = digest.table().origin();
        RecordVersion at = requireNonNull(digest.stamp());
        Replica replica = state.replicas().read(table);
        if (replica != null && (!replica.isWhole() || replica.generation() != at.generation())) {
            return false;
        }
        List<RecordVersion> seen =
                new ArrayList<>(state.notices().definitionOf(table).stream().toList());
        for (PartitionProgress progress : state.offsets()
                .read(requireNonNull(pending.ends.get(table)).ends().keySet())
                .values()) {
            Optional.ofNullable(progress.stamps().get(table.id())).ifPresent(seen::add);
        }
        return seen.stream()
                .allMatch(stamp -> stamp.generation() < at.generation()
                        || (stamp.generation() == at.generation()
                                && stamp.asOf() <= at.asOf()
                                && stamp.run() <= at.run()
                                && stamp.definition() <= at.definition()));
    }
}
