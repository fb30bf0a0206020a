package io.ctsync.source.metrics;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * How old the oldest change can be that Connect hasn't taken yet. Versions carry no time that every login can read, so
 * it notes which one was current when, and waits for the tables and then the queue to pass it.
 */
final class BacklogAge {
    private static final long UNREAD = Long.MAX_VALUE;

    /** @param records how many had been queued once every table had reached the version */
    private record Goal(long nanos, long version, long records) {}

    private final LongSupplier nanos;
    private final LongSupplier taken;
    private long caughtUpAt;
    private volatile boolean hasCaughtUp;
    private @Nullable Goal goal;

    /** @param taken how many records have left the queue */
    BacklogAge(LongSupplier nanos, LongSupplier taken) {
        this.nanos = nanos;
        this.taken = taken;
        this.caughtUpAt = nanos.getAsLong();
    }

    /** After a start, only the changes themselves tell how long the task was down. */
    void met(long ageMs) {
        if (!hasCaughtUp) {
            synchronized (this) {
                long committed = nanos.getAsLong() - TimeUnit.MILLISECONDS.toNanos(ageMs);
                caughtUpAt = committed - caughtUpAt < 0 ? committed : caughtUpAt;
            }
        }
    }

    /** @param reached the lowest version among the tables */
    synchronized void cycled(long beganNanos, long current, long reached, long queued) {
        settle();
        // A restore takes the version back.
        if (goal == null || current < goal.version()) {
            goal = new Goal(beganNanos, current, UNREAD);
        }
        if (goal.records() == UNREAD && reached >= goal.version()) {
            goal = new Goal(goal.nanos(), goal.version(), queued);
        }
    }

    synchronized long ageMs() {
        settle();
        return TimeUnit.NANOSECONDS.toMillis(nanos.getAsLong() - caughtUpAt);
    }

    private void settle() {
        if (goal != null && taken.getAsLong() >= goal.records()) {
            caughtUpAt = goal.nanos();
            hasCaughtUp = true;
            goal = null;
        }
    }
}
