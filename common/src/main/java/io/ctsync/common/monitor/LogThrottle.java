package io.ctsync.common.monitor;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/** Keeps one thread from logging the same thing at every batch, retry or connection. */
public final class LogThrottle {
    private static final int MAX_REMEMBERED = 10_000;

    private final long quietNanos;
    private final LongSupplier nanos;
    private final Map<Object, Long> said = new HashMap<>();

    /** What is still true after an hour is said again, since the log may have been rotated. */
    public LogThrottle() {
        this(Duration.ofHours(1), System::nanoTime);
    }

    public LogThrottle(Duration quiet, LongSupplier nanos) {
        this.quietNanos = quiet.toNanos();
        this.nanos = nanos;
    }

    /** Whether the subject hasn't been logged lately. If so, it now counts as logged, so the caller must log it. */
    public boolean isNews(Object subject) {
        long now = nanos.getAsLong();
        Long last = said.get(subject);
        if (last != null && now - last < quietNanos) {
            return false;
        }
        if (said.size() >= MAX_REMEMBERED) {
            forget();
        }
        said.put(subject, now);
        return true;
    }

    void forget() {
        said.clear();
    }
}
