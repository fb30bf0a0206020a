package io.ctsync.sink.apply;

import io.ctsync.common.model.Origin;
import io.ctsync.common.record.Stamp;
import io.ctsync.sink.record.Change;
import io.ctsync.sink.record.Event;
import io.ctsync.sink.state.Progress;
import io.ctsync.sink.state.Standing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;

/** Sorts a batch into what is new, what was applied before, and what a newer record has overtaken. */
public final class Admission {
    private final Map<TopicPartition, Progress> next = new HashMap<>();
    private final List<Change> changes = new ArrayList<>();
    private final Map<Origin, String> ids = new IdentityHashMap<>();
    private int stale;

    Admission(List<Event> batch, Assignment assignment) {
        for (Event event : batch) {
            if (!assignment.isRewinding(event.partition())) {
                Progress progress = next.get(event.partition());
                admit(event, progress == null ? assignment.progress(event.partition()) : progress);
            }
        }
    }

    /** A newer run starts from the offsets that were stored, so it may rightly be behind what its forerunner sent. */
    static boolean isStale(Stamp stamp, Stamp last) {
        return stamp.generation() == last.generation()
                ? stamp.asOf() < last.asOf() && stamp.run() <= last.run()
                : stamp.generation() < last.generation() && !stamp.relapsesFrom(last.generation());
    }

    public static ConnectException recreated(Event event, long nextOffset) {
        return new ConnectException(
                "The destination has applied " + event.partition() + " up to offset " + nextOffset + ", yet offset "
                        + event.offset()
                        + " holds a newer change, so the topic was deleted and created again. Stop the sink and reset its offsets (DELETE /connectors/<name>/offsets); if it had not caught up with the old topic, mark its tables for a new copy.");
    }

    List<Change> changes() {
        return changes;
    }

    Map<TopicPartition, Progress> next() {
        return next;
    }

    int stale() {
        return stale;
    }

    private void admit(Event event, Progress progress) {
        Change change = event.change();
        // A definition has an order of its own, and its topic would need a stamp for every table.
        Stamp stamp = change == null || change.action() == Change.Action.DEFINE ? null : change.stamp();
        String table = change == null ? "" : ids.computeIfAbsent(change.table().origin(), Origin::id);
        Stamp last = progress.stamps().get(table);
        if (event.offset() < progress.nextOffset()) {
            if ((stamp != null && last != null && isStale(last, stamp))
                    || (progress.timestamp() > 0 && event.timestamp() > progress.timestamp())) {
                throw recreated(event, progress.nextOffset());
            }
            return;
        }
        if (event.failure() != null) {
            throw event.failure();
        }
        Map<String, Stamp> stamps = progress.stamps();
        if (stamp != null && last != null && isStale(stamp, last)) {
            stale++;
        } else if (change != null) {
            changes.add(change);
            if (stamp != null && !stamp.equals(last)) {
                stamps = new HashMap<>(stamps);
                stamps.put(table, stamp);
            }
        }
        next.put(
                event.partition(),
                new Progress(
                        true,
                        event.offset() + 1,
                        Math.max(progress.timestamp(), event.timestamp()),
                        stamps,
                        null,
                        Standing.NOWHERE));
    }
}
