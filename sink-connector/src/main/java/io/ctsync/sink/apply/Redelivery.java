package io.ctsync.sink.apply;

import org.apache.kafka.connect.errors.RetriableException;

/** Asks for a batch again. Connect logs every one, so it has no stack trace and doesn't repeat the cause. */
final class Redelivery extends RetriableException {
    private static final long serialVersionUID = 1L;

    Redelivery(long delayMs) {
        super("Writing is tried again in " + delayMs + " ms; the last warning has the cause.");
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
