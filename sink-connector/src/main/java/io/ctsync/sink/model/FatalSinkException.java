package io.ctsync.sink.model;

import org.apache.kafka.connect.errors.ConnectException;

/** Ends the task at once. A second attempt would go on past it, as a restarted task does. */
public final class FatalSinkException extends ConnectException {
    private static final long serialVersionUID = 1L;

    public FatalSinkException(String message) {
        super(message);
    }
}
