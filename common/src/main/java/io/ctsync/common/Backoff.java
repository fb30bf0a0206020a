package io.ctsync.common;

import java.util.concurrent.ThreadLocalRandom;

/** Delays that double up to a limit, with jitter so that tasks don't retry in step. */
public final class Backoff {
    private final long firstMs;
    private final long limitMs;
    private long ceilingMs;

    public Backoff() {
        this(100, 30_000);
    }

    public Backoff(long firstMs, long limitMs) {
        this.firstMs = Math.min(firstMs, limitMs);
        this.limitMs = limitMs;
        reset();
    }

    public long nextMs() {
        long delay = ThreadLocalRandom.current().nextLong(ceilingMs / 2, ceilingMs + 1);
        ceilingMs = Math.min(limitMs, ceilingMs * 2);
        return delay;
    }

    public void reset() {
        ceilingMs = firstMs;
    }
}
