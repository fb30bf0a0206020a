package io.ctsync.sink.recovery;

import io.ctsync.common.model.Origin;
import io.ctsync.common.wire.ControlMessage;
import io.ctsync.common.wire.SequenceNumber;
import io.ctsync.sink.model.Change;
import io.ctsync.sink.model.DecodedRecord;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Finds the last point in a publication's topic at which all its tables start over. A sink needs nothing before that. */
final class RestartFinder {

    /** One run's records since its last checkpoint or gap. */
    private static final class Stretch {
        final Map<Origin, Long> starts = new HashMap<>();
        final Set<Origin> members = new HashSet<>();
        long sequence;
    }

    /** A replaced task, or a second source, can write between another's records. */
    private final Map<Long, Stretch> byRun = new HashMap<>();

    private long offset = -1;

    void read(DecodedRecord event, SequenceNumber number) {
        Stretch stretch = byRun.computeIfAbsent(number.run(), unused -> new Stretch());
        if (number.sequence() <= stretch.sequence) {
            return;
        } else if (number.sequence() > stretch.sequence + 1) {
            stretch.starts.clear();
        }
        stretch.sequence = number.sequence();
        Change change = event.change();
        if (change == null) {
            return;
        }
        if (change.notice() instanceof ControlMessage.CopyStarted) {
            stretch.starts.put(change.table().origin(), event.offset());
        } else if (change.notice() instanceof ControlMessage.Member) {
            stretch.members.add(change.table().origin());
        } else if (change.notice() instanceof ControlMessage.Checkpoint) {
            if (!stretch.members.isEmpty() && stretch.starts.keySet().containsAll(stretch.members)) {
                offset = Collections.min(stretch.starts.values());
            }
            stretch.starts.clear();
            stretch.members.clear();
        }
    }

    /** That of the first record to apply, or -1. */
    long offset() {
        return offset;
    }
}
