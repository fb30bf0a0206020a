package io.ctsync.source.table;

import java.util.concurrent.TimeUnit;

/** Something that is due at first, and then again some time after it was last done. */
public final class Interval {
    private final TaskClock clock;
    private final long nanos;
    private long due;

    public Interval(TaskClock clock, long ms) {
        this.clock = clock;
        this.nanos = TimeUnit.MILLISECONDS.toNanos(ms);
        this.due = clock.nanos();
    }

    public boolean isDue() {
        return clock.nanos() - due >= 0;
    }

    public void done() {
        due = clock.nanos() + nanos;
    }

    public void bringForward() {
        due = clock.nanos();
    }
}
