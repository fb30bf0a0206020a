package io.ctsync.sink.layout.publication;

import io.ctsync.common.wire.SequenceNumber;
import io.ctsync.sink.model.DecodedRecord;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Decides whether a record is the next of its publication. */
final class SequenceCheck {
    static final String WAY_OUT =
            "To go on: stop both connectors, set this sink's offset to the topic's end, mark every table of the publication for a new copy, and resume.";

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
        throw gap(event, "number " + next.sequence() + " of its run came in place of " + expected);
    }

    static ConnectException gap(DecodedRecord event, String evidence) {
        return new ConnectException(
                "Records are missing before offset " + event.offset() + " of " + event.partition() + ": " + evidence
                        + ". They expired, were compacted away, or were dropped by a transform. Nothing after the last checkpoint was applied. "
                        + WAY_OUT);
    }
}
