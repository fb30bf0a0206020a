package io.ctsync.cli.verify;

import io.ctsync.cli.connect.ConnectorState;
import io.ctsync.cli.connect.SourceOffsets;
import io.ctsync.cli.db.Replicated;
import io.ctsync.cli.db.SourceDb;
import io.ctsync.source.config.SnapshotMode;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What is known of whether a table's changes are on their way.
 *
 * @param end why the source will send no more of them, or null
 * @param copySent whether the source is known to have sent a whole copy
 * @param mayKeepOutMore whether the source may leave out a column that the config no longer names
 * @param connectors asks Connect; gives none without --connect
 */
record Flow(@Nullable String end, boolean copySent, boolean mayKeepOutMore, Supplier<List<ConnectorState>> connectors) {
    static Flow of(
            SourceDb source,
            Replicated table,
            @Nullable SourceOffsets offsets,
            Supplier<List<ConnectorState>> connectors) {
        boolean copySent = offsets != null
                && offsets.position(table.name())
                        .filter(position -> position.identity().fullCopy())
                        .isPresent();
        if (source.config().snapshotMode() == SnapshotMode.INITIAL_ONLY) {
            return new Flow(
                    "With snapshot.mode=initial_only no change is sent, so nothing is in flight.",
                    copySent,
                    source.mayKeepOutMore(),
                    connectors);
        }
        String end = offsets == null
                ? null
                : offsets.gap(table.catalog(), source.now())
                        .map(cause -> "Its history is lost, so nothing is in flight: " + cause + ". Run ctsync resync "
                                + table.name())
                        .orElse(null);
        return new Flow(end, copySent, source.mayKeepOutMore(), connectors);
    }

    Optional<String> haltedConnector() {
        return connectors.get().stream()
                .filter(connector -> !connector.running())
                .map(ConnectorState::name)
                .findFirst();
    }
}
