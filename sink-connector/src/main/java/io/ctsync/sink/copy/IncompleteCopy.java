package io.ctsync.sink.copy;

import io.ctsync.sink.apply.FinalFailure;

/** It is thrown once, after that was recorded, so that a restarted task can go on to the copy that mends it. */
public final class IncompleteCopy extends FinalFailure {
    private static final long serialVersionUID = 1L;

    IncompleteCopy(String message) {
        super(message);
    }
}
