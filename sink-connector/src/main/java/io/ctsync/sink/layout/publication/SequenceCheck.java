package io.ctsync.sink.layout.publication;

import io.ctsync.common.wire.SequenceNumber;
import io.ctsync.sink.model.DecodedRecord;
import io.ctsync.sink.model.GapException;
import org.jspecify.annotations.Nullable;

/** Decides whether a record is the next of its publication. */
final class SequenceCheck {

    private SequenceCheck() {}

    /** False for a repeat, and for a task that still sends after it was replaced. A gap throws. */
    static boolean admits(@Nullable SequenceNumber last, SequenceNumber next, DecodedRecord event) {
        boolean sameRun = last != null && last.run() == next.run();
        long expected = last != null && sameRun ? last.sequence() + 1 : 1;
        if (next.sequence() == expected) {
            return true;
        } else if (last != null && (sameRun ? next.sequence() < expected : next.run() < last.run())) {
            return false;
        }
        throw gap(event);
    }

    static GapException gap(DecodedRecord event) {
        return new GapException(
                "Records are missing from the topic " + event.partition().topic()
                        + ": they expired, were compacted away, or were dropped by a transform. Its tables stand at the last checkpoint before them.");
    }
}
