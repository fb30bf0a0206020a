package io.ctsync.common;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** A moment some time ahead. It can be set again, for work that recurs. */
public final class Deadline {
    private final LongSupplier nanos;
    private final Duration length;
    private long end;

    /** It has passed until it is first restarted, as suits work that is due at once. */
    public Deadline(LongSupplier nanos, Duration length) {
        this.nanos = nanos;
        this.length = length;
        this.end = nanos.getAsLong();
    }

    public static Deadline in(Duration length) {
        return new Deadline(System::nanoTime, length).restart();
    }

    public boolean hasPassed() {
        return nanos.getAsLong() - end >= 0;
    }

    public Deadline restart() {
        end = nanos.getAsLong() + TimeUnit.NANOSECONDS.convert(length);
        return this;
    }

    public void expire() {
        end = nanos.getAsLong();
    }
}
