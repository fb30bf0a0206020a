package io.ctsync.cli.support;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The wait between two looks at a server that can't announce a change. */
public final class Pause {
    private Pause() {}

    public static void of(Duration duration) {
        try {
            TimeUnit.MILLISECONDS.sleep(duration.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.noAnswer("Interrupted.");
        }
    }
}
