package io.ctsync.sink.apply;

import org.apache.kafka.connect.errors.ConnectException;

/** Ends the task at once. A second attempt would go on past it, as a restarted task does. */
public class FinalFailure extends ConnectException {
    private static final long serialVersionUID = 1L;

    public FinalFailure(String message) {
        super(message);
    }
}
