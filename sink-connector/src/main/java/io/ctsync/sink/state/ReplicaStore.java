package io.ctsync.sink.state;

import io.ctsync.common.Digest;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.Origin;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps one sink's {@link Replica} of each source table. */
public record ReplicaStore(SqlSession session, StateSql sql, String sink) {
    public @Nullable Replica read(Origin source) throws SQLException {
        return session.first(
                        sql.of(StateSql.READ_REPLICA),
                        List.of(id(source)),
                        row -> new Replica(
                                row.getString(1),
                                row.getString(2),
                                row.getLong(3),
                                row.getLong(4),
                                row.getLong(5),
                                row.getString(6)))
                .orElse(null);
    }

    /** The caller holds the lock under which tables are changed. */
    public void write(Origin source, Replica replica) throws SQLException {
        session.call(sql.of(StateSql.DELETE_REPLICA), List.of(id(source)));
        session.call(
                sql.of(StateSql.INSERT_REPLICA),
                List.of(
                        id(source),
                        Digest.of(32, sink),
                        replica.source(),
                        replica.table(),
                        replica.tableId(),
                        replica.homeId(),
                        replica.generation(),
                        replica.needsCopy()));
    }

    /** It does nothing if a later generation has begun meanwhile, since that mends the table. */
    public void markAsNeedingCopy(Origin source, long generation, String reason) throws SQLException {
        session.call(sql.of(StateSql.MARK_REPLICA), List.of(reason, id(source), generation));
    }

    public int countNeedingCopy() throws SQLException {
        return session.one(sql.of(StateSql.COUNT_MARKED_REPLICAS), List.of(Digest.of(32, sink)), row -> row.getInt(1));
    }

    /** For a sink that reads all its topics from their start again. A mark stays, since a replay may not mend its cause. */
    public void clear() throws SQLException {
        session.call(sql.of(StateSql.CLEAR_REPLICAS), List.of(Digest.of(32, sink)));
    }

    private String id(Origin source) {
        return Digest.of(32, sink, source.id());
    }
}
