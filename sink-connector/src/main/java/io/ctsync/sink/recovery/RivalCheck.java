package io.ctsync.sink.recovery;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.wire.RecordVersion;
import io.ctsync.sink.model.Change;
import io.ctsync.sink.state.Replica;
import io.ctsync.sink.state.StateTables;
import java.sql.SQLException;
import java.util.Optional;

/** Tells a second source that uses the topic prefix from a replaced task that is slow to stop. The records of both are dropped, and only the latter's are sent again. */
public record RivalCheck(StateTables state) {
    public static final String REASON =
            "Two sources have used its topic prefix, so the changes of one were dropped. Remove the second one.";

    /**
     * The table whose change is lost with this record, if one is.
     *
     * @param newer the stamp of a record that was applied in its place
     */
    public Optional<Replica> victimOf(Change dropped, RecordVersion newer) throws SQLException {
        RecordVersion stamp = requireNonNull(dropped.stamp());
        Replica replica = state.replicas().read(dropped.table().origin());
        boolean isOtherDatabase = stamp.databaseId() != null
                && newer.databaseId() != null
                && !stamp.databaseId().equals(newer.databaseId());
        // A generation's id is the time at which it began.
        return Optional.ofNullable(replica)
                .filter(known -> stamp.generation() < known.generation()
                        && dropped.versions().oldestMs() > known.generation()
                        && (stamp.asOf() > newer.asOf() || isOtherDatabase));
    }
}
