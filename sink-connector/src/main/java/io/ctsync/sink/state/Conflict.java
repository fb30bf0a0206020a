package io.ctsync.sink.state;

import java.sql.SQLException;

/** A lost race with another task, reported as the serialization failure that it is, and so retried. */
public final class Conflict {
    private Conflict() {}

    public static SQLException because(String reason) {
        return new SQLException("The batch was rolled back, because " + reason + ".", "40001");
    }
}
