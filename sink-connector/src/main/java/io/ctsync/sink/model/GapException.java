package io.ctsync.sink.model;

import io.ctsync.common.check.Advice;
import org.apache.kafka.connect.errors.ConnectException;

/** A publication can't go on from where the destination stands, but only from a copy of all its tables. */
public final class GapException extends ConnectException {
    private static final long serialVersionUID = 1L;

    public GapException(String cause) {
        super(cause + " " + Advice.RESYNC_ALL);
    }
}
