package io.ctsync.sink.state;

import io.ctsync.common.Digest;
import io.ctsync.common.Json;
import io.ctsync.common.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.List;

/** Keeps a {@link PublicationState}. The offset's compare-and-set, in the same transaction, guards it. */
public final class PublicationStore {
    private final SqlSession session;
    private final StateSql sql;
    private final String sink;
    private final String topic;

    PublicationStore(SqlSession session, StateSql sql, String sink, String topic) {
        this.session = session;
        this.sql = sql;
        this.sink = sink;
        this.topic = topic;
    }

    public PublicationState read() throws SQLException {
        return session
                .list(sql.readPublication(), List.of(id()), row -> Json.read(row.getString(1), PublicationState.class))
                .stream()
                .findFirst()
                .orElse(PublicationState.NEW);
    }

    public void write(PublicationState state) throws SQLException {
        session.call(sql.deletePublication(), List.of(id()));
        session.call(sql.insertPublication(), List.of(id(), sink, topic, Json.write(state)));
    }

    private String id() {
        return Digest.of(32, sink, topic);
    }
}
