package io.ctsync.sink.runtime;

import org.apache.kafka.connect.errors.RetriableException;

/** Asks for a batch again. Connect logs every one, so it has no stack trace and doesn't repeat the cause. */
final class RedeliveryException extends RetriableException {
    private static final long serialVersionUID = 1L;

    RedeliveryException(long delayMs) {
        super("Writing is tried again in " + delayMs + " ms; the last warning has the cause.");
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
