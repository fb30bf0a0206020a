package io.ctsync.cli.support;

import io.ctsync.common.Deadline;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The wait between two looks at a server that can't announce a change. */
public final class Pause {
    private Pause() {}

    /** Waits before another try, and returns false at once if there is no time left for one. */
    public static boolean before(Deadline deadline, Duration duration) {
        boolean hasTime = !deadline.hasPassed();
        if (hasTime) {
            of(duration);
        }
        return hasTime;
    }

    public static void of(Duration duration) {
        try {
            TimeUnit.MILLISECONDS.sleep(duration.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.noAnswer("Interrupted.");
        }
    }
}
