package io.ctsync.source.table;

import io.ctsync.common.Deadline;
import io.ctsync.source.config.SnapshotMode;
import io.ctsync.source.config.SourceConfig;
import java.time.Duration;

/** With when_needed, tracking that is off may be on again in a moment. If it isn't, that is for an operator to hear of. */
public final class TrackingOffTimeout {
    private final boolean granted;
    private final Deadline deadline;
    private boolean waiting;

    public TrackingOffTimeout(SourceConfig config, TaskClock clock) {
        this.granted = config.snapshotMode() == SnapshotMode.WHEN_NEEDED;
        this.deadline = new Deadline(clock::nanos, Duration.ofMinutes(15));
    }

    /** Whether the task may still wait for tracking to come back. The first call starts the wait. */
    public boolean lasts() {
        if (!waiting) {
            waiting = true;
            deadline.restart();
        }
        return granted && !deadline.hasPassed();
    }

    public void reset() {
        waiting = false;
    }
}
