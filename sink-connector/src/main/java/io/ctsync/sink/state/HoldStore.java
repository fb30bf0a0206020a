package io.ctsync.sink.state;

import io.ctsync.common.Digest;
import io.ctsync.common.Json;
import io.ctsync.common.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.List;

/** Keeps one sink's {@link Hold}s, for the command line and for the task that comes next. */
public record HoldStore(SqlSession session, StateSql sql, String sinkId) {
    public List<Hold> all() throws SQLException {
        return session.list(
                sql.of(StateSql.READ_HOLDS), List.of(sinkId), row -> Json.read(row.getString(1), Hold.class));
    }

    public void write(Hold hold) throws SQLException {
        sql.upsert(
                session,
                StateSql.UPDATE_HOLD,
                StateSql.INSERT_HOLD,
                List.of(sinkId, Json.write(hold), id(hold.subject())));
    }

    public void delete(Hold.Subject subject) throws SQLException {
        session.call(sql.of(StateSql.DELETE_HOLD), List.of(id(subject)));
    }

    private String id(Hold.Subject subject) {
        return Digest.of(32, sinkId, Json.write(subject));
    }
}
