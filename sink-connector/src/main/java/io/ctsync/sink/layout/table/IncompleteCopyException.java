package io.ctsync.sink.layout.table;

import io.ctsync.sink.model.FatalSinkException;

/** It is thrown once, after that was recorded, so that a restarted task can go on to the copy that mends it. */
public final class IncompleteCopyException extends FatalSinkException {
    private static final long serialVersionUID = 1L;

    IncompleteCopyException(String message) {
        super(message);
    }
}
