package io.ctsync.common.monitor;

import java.util.function.LongSupplier;

/** The part of a task's bean that source and sink share. */
public abstract class TaskHealth implements TaskMXBean {
    /** The value of a metric that isn't known yet, as in Debezium. */
    public static final long UNKNOWN = -1;

    private final Outage outage;
    private final LogThrottle logThrottle = new LogThrottle();
    private volatile boolean connected;
    private volatile long lastEventMs = UNKNOWN;

    protected TaskHealth(String activity, LongSupplier nanos) {
        this.outage = new Outage(activity, nanos);
    }

    public final Outage outage() {
        return outage;
    }

    /** It lasts as long as the task, so that a new connection repeats no warning. */
    public final LogThrottle logThrottle() {
        return logThrottle;
    }

    public final void connected(boolean now) {
        connected = now;
    }

    protected final void eventAt(long timeMs) {
        lastEventMs = timeMs;
    }

    @Override
    public final boolean isConnected() {
        return connected;
    }

    @Override
    public final long getMilliSecondsInOutage() {
        return outage.milliseconds();
    }

    @Override
    public final long getNumberOfRetries() {
        return outage.retries();
    }

    @Override
    public final long getMilliSecondsSinceLastEvent() {
        long last = lastEventMs;
        return last == UNKNOWN ? UNKNOWN : Math.max(0, System.currentTimeMillis() - last);
    }
}
