package io.ctsync.cli.support;

import java.time.Duration;

/** How long a command goes on asking a server that can't announce a change. */
public final class Deadline {
    private final long endNanos;

    public Deadline(Duration patience) {
        this.endNanos = System.nanoTime() + patience.toNanos();
    }

    public boolean hasPassed() {
        return System.nanoTime() - endNanos >= 0;
    }

    /** Waits before another try, and returns false at once if there is no time left for one. */
    public boolean pause(Duration duration) {
        if (hasPassed()) {
            return false;
        }
        Pause.of(duration);
        return true;
    }
}
