package io.ctsync.source.table;

import io.ctsync.source.config.SnapshotMode;
import io.ctsync.source.config.SourceConfig;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** With when_needed, tracking that is off may be on again in a moment. If it isn't, that is for an operator to hear of. */
public final class TrackingOffTimeout {
    private static final long NANOS = TimeUnit.MINUTES.toNanos(15);

    private final boolean granted;
    private final TaskClock clock;
    private @Nullable Long since;

    public TrackingOffTimeout(SourceConfig config, TaskClock clock) {
        this.granted = config.snapshotMode() == SnapshotMode.WHEN_NEEDED;
        this.clock = clock;
    }

    /** Whether the task may still wait for tracking to come back. The first call starts the wait. */
    public boolean lasts() {
        if (since == null) {
            since = clock.nanos();
        }
        return granted && clock.nanos() - since < NANOS;
    }

    public void reset() {
        since = null;
    }
}
