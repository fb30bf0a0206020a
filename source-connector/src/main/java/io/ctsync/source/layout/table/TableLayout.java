package io.ctsync.source.layout.table;

import io.ctsync.source.catalog.CatalogTable;
import io.ctsync.source.config.SourceConfig;
import io.ctsync.source.position.Position;
import io.ctsync.source.table.RoundRobin;
import io.ctsync.source.table.SnapshotTransaction;
import io.ctsync.source.table.TableStream;
import io.ctsync.source.table.TopicLayout;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sends each table by itself, so a large backlog makes way for the other tables. */
public final class TableLayout implements TopicLayout {
    private static final int CHANGES_PER_TURN = 10_000;

    private final RoundRobin turns = new RoundRobin();
    private final long rowsPerTurn;

    public TableLayout(SourceConfig config) {
        this.rowsPerTurn = Math.min(config.getInt(SourceConfig.CHUNK_SIZE), CHANGES_PER_TURN);
    }

    @Override
    public List<TableStream> active(List<TableStream> streams) {
        return streams.stream().filter(stream -> !stream.isFinished()).toList();
    }

    @Override
    public void sendChanges(
            SnapshotTransaction snapshot, Map<TableStream, CatalogTable> tables, Set<TableStream> changed)
            throws SQLException {
        for (TableStream stream : turns.order(tables.keySet().stream())) {
            turns.take(stream);
            stream.readChanges(snapshot, changed.contains(stream), tables.size() > 1 ? rowsPerTurn : Long.MAX_VALUE);
        }
        for (TableStream stream : tables.keySet()) {
            stream.announceEndOfCopy(snapshot);
        }
    }

    @Override
    public Position.State stateAfterCopy() {
        return Position.State.CLOSING;
    }
}
