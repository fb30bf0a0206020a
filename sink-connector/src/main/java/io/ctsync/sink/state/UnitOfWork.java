package io.ctsync.sink.state;

import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.sink.dialect.Dialect;
import java.sql.SQLException;

/**
 * Ends the destination's transactions: nothing else in the sink commits. If the work throws, the transaction stays open, and
 * the caller rolls it back or drops the connection.
 */
public record UnitOfWork(Dialect dialect) {

    /** Does the work and commits it. */
    public void run(SqlSession.Work work) throws SQLException {
        work.run();
        dialect.commit();
    }

    /** Does the work, commits it, and gives its result. */
    public <T> T get(SqlSession.Task<T> work) throws SQLException {
        T result = work.run();
        dialect.commit();
        return result;
    }

    /** Commits the work if it returns true, and otherwise rolls it back. */
    public boolean attempt(SqlSession.Task<Boolean> work) throws SQLException {
        boolean complete = work.run();
        if (complete) {
            dialect.commit();
        } else {
            dialect.rollback();
        }
        return complete;
    }

    /** Gives up what the open transaction has done, and its locks. */
    public void rollback() throws SQLException {
        dialect.rollback();
    }
}
