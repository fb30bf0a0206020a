package io.ctsync.source.position;

import io.ctsync.common.Json;
import io.ctsync.common.model.Origin;
import io.ctsync.source.catalog.CatalogTable;
import io.ctsync.source.catalog.DatabaseVersion;
import io.ctsync.source.config.SourceConfig;
import io.ctsync.source.sql.FixSql;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.connect.errors.ConnectException;

/** Decides whether Change Tracking still covers a position. The server itself answers a lost one without an error. */
public final class HistoryCheck {
    public static final String TRUNCATED = "the table was truncated, or its tracking was turned off and on";

    private HistoryCheck() {}

    /** Why the position can't be resumed, if it can't. */
    public static Optional<String> gap(
            Position position, CatalogTable table, long minValidVersion, DatabaseVersion now) {
        Position.Identity identity = position.identity();
        if (isOtherFork(position, now)) {
            return Optional.of("the database was restored or replaced");
        } else if (wentBack(position, now)) {
            return Optional.of("the database went back to version " + now.version() + ", as after a restore");
        } else if (identity.objectId() != table.objectId()) {
            return Optional.of("the table was dropped and created again, or another took its name");
        } else if (identity.beginVersion() != table.beginVersion()) {
            return Optional.of(TRUNCATED);
        } else if (position.changes().needed() < minValidVersion) {
            return Optional.of("cleanup removed changes that had not been read; raise CHANGE_RETENTION");
        }
        return Optional.empty();
    }

    /** TRUNCATE sets begin_version to the current version, so until a version is drawn it leaves no trace but missing rows. */
    public static boolean couldHideTruncate(Position position) {
        return position.version() == position.identity().beginVersion()
                && position.changes().key().isEmpty()
                && position.identity().hadRows();
    }

    /** What of the last definition still holds for a new generation. */
    public static SentDefinition inheritedShape(Position position, CatalogTable table, DatabaseVersion now) {
        if (position.identity().objectId() != table.objectId()) {
            return position.shape().ofEarlierTable();
        }
        return isOtherFork(position, now) || wentBack(position, now)
                ? position.shape().ofOtherHistory()
                : position.shape();
    }

    private static boolean isOtherFork(Position position, DatabaseVersion now) {
        String fork = position.identity().recoveryFork();
        return !fork.isEmpty() && !now.recoveryFork().isEmpty() && !fork.equals(now.recoveryFork());
    }

    private static boolean wentBack(Position position, DatabaseVersion now) {
        return position.version() + (position.changes().key().isEmpty() ? 0 : 1) > now.version();
    }

    public static ConnectException unusableStart(Origin table, long start, long minValidVersion, DatabaseVersion now) {
        return new ConnectException("Change Tracking covers " + table + " from version " + minValidVersion + " to "
                + now.version() + ", so it can't start at " + SourceConfig.START_VERSION + "=" + start
                + ". Seed the destination from a newer backup, or copy the table: "
                + steps(table, Map.of("copy", Position.State.AGAIN)));
    }

    public static ConnectException lost(Origin table, Position position, long minValidVersion, String cause) {
        return new ConnectException("Change Tracking history is lost for " + table + ": " + cause
                + ". The table was sent up to version " + position.changes().needed()
                + ", and its minimum valid version is "
                + minValidVersion + ". " + wayOut(table, position));
    }

    public static ConnectException untracked(Origin table, Position position) {
        return new ConnectException(
                "Change Tracking was turned off for " + table + ", which was sent up to version " + position.version()
                        + " and has no minimum valid version now. Either add the table to table.exclude.list, or run: "
                        + FixSql.enableTracking(table.name()) + " " + wayOut(table, position));
    }

    private static String wayOut(Origin table, Position position) {
        Position marked =
                position.with(Position.Changes.upTo(position.version())).with(Position.Copy.from(Position.State.AGAIN));
        return "To copy every such table again, set " + SourceConfig.SNAPSHOT_MODE
                + "=when_needed. To copy just this one: " + steps(table, new TreeMap<>(PositionFormat.write(marked)));
    }

    private static String steps(Origin table, Map<String, ?> offset) {
        return "stop the connector (PUT /connectors/<name>/stop), send PATCH /connectors/<name>/offsets with {\"offsets\":[{\"partition\":"
                + Json.write(PositionFormat.partition(table.database(), table.name())) + ",\"offset\":"
                + Json.write(offset) + "}]}, and resume the connector. The sinks then delete the rows that vanished.";
    }
}
