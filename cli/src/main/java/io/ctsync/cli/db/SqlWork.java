package io.ctsync.cli.db;

import io.ctsync.cli.support.Failure;
import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.jdbc.SqlErrors;
import java.sql.SQLException;

/** Work on a database, whose errors are to be told without that login's secrets. */
public interface SqlWork<T> {
    String APPLICATION = "ctsync-cli";

    T run() throws SQLException;

    /** @param side the database's part, for the message */
    static <T> T on(String side, Endpoint endpoint, SqlWork<T> work) {
        try {
            return work.run();
        } catch (SQLException e) {
            throw Failure.noAnswer("The " + side + " database failed: " + endpoint.describe(e)
                    + (SqlErrors.isTransient(e) ? " Try again." : " Run ctsync check for the fix."));
        }
    }
}
