package io.ctsync.sink.layout.table;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.model.Origin;
import io.ctsync.common.wire.RecordVersion;
import io.ctsync.sink.model.Change;
import io.ctsync.sink.model.DecodedRecord;
import io.ctsync.sink.model.TopicRemadeException;
import io.ctsync.sink.state.AppliedVersion;
import io.ctsync.sink.state.PartitionProgress;
import io.ctsync.sink.write.PartitionOffsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** Sorts a batch into what is new, what was applied before, and what a newer record has overtaken. */
public final class DuplicateFilter {
    private final Map<TopicPartition, PartitionProgress> next = new HashMap<>();
    private final List<Change> changes = new ArrayList<>();
    private final Map<Origin, String> ids = new IdentityHashMap<>();
    private final List<Change> stale = new ArrayList<>();

    DuplicateFilter(List<DecodedRecord> batch, PartitionOffsets partitionOffsets) {
        for (DecodedRecord event : batch) {
            if (!partitionOffsets.isRewinding(event.partition())) {
                PartitionProgress progress = next.get(event.partition());
                admit(event, progress == null ? partitionOffsets.progress(event.partition()) : progress);
            }
        }
    }

    List<Change> changes() {
        return changes;
    }

    Map<TopicPartition, PartitionProgress> next() {
        return next;
    }

    List<Change> stale() {
        return stale;
    }

    private void admit(DecodedRecord event, PartitionProgress progress) {
        Change change = event.change();
        // A definition has an order of its own, and its topic would need a stamp for every table.
        RecordVersion stamp = change == null || change.action() == Change.Action.DEFINE ? null : change.stamp();
        String table = change == null ? "" : ids.computeIfAbsent(change.table().origin(), Origin::id);
        RecordVersion last = progress.stamps().get(table);
        if (event.offset() < progress.nextOffset()) {
            if ((stamp != null && last != null && last.isOvertakenBy(stamp))
                    || (progress.timestamp() > 0 && event.timestamp() > progress.timestamp())) {
                throw new TopicRemadeException(event.partition());
            }
            return;
        }
        if (event.failure() != null) {
            throw event.failure();
        }
        Map<String, RecordVersion> stamps = progress.stamps();
        if (stamp != null && last != null && stamp.isOvertakenBy(last)) {
            stale.add(requireNonNull(change));
        } else if (change != null) {
            changes.add(change);
            if (stamp != null && !stamp.equals(last)) {
                stamps = new HashMap<>(stamps);
                stamps.put(table, stamp);
            }
        }
        long timestamp = Math.max(progress.timestamp(), event.timestamp());
        next.put(
                event.partition(),
                new PartitionProgress(
                        true, event.offset() + 1, timestamp, stamps, null, AppliedVersion.NOWHERE, progress.topic()));
    }
}
