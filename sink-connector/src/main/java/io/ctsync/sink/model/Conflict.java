package io.ctsync.sink.model;

import java.sql.SQLException;
import java.sql.SQLTransientException;

/** A lost race with another task, which is retried like a deadlock. */
public final class Conflict {
    private Conflict() {}

    public static SQLException because(String reason) {
        return new SQLTransientException("The batch was rolled back, because " + reason + ".");
    }
}
