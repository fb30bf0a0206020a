package io.ctsync.e2e.demo;

import java.time.Duration;
import java.util.Locale;

/** Prints lines with the time since the start. */
public final class Console {
    private final long start = System.nanoTime();

    public void step(String text) {
        Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
        System.out.printf(Locale.ROOT, "%d:%02d  %s%n", elapsed.toMinutes(), elapsed.toSecondsPart(), text);
    }
}
