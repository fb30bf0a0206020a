package io.ctsync.cli.connect;

import io.ctsync.common.model.TableName;
import io.ctsync.source.catalog.CatalogTable;
import io.ctsync.source.catalog.DatabaseVersion;
import io.ctsync.source.guard.GuardMemory;
import io.ctsync.source.position.HistoryCheck;
import io.ctsync.source.position.Position;
import io.ctsync.source.position.PositionFormat;
import io.ctsync.source.position.SentDefinition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The source's offsets, as Connect last stored them. */
public record SourceOffsets(String database, Map<Map<String, String>, Map<String, Object>> stored) {
    public boolean has(TableName table) {
        return !of(table).isEmpty();
    }

    /** Empty for a table that hasn't started, or that waits for a new copy. */
    public Optional<Position> position(TableName table) {
        Map<String, Object> offset = of(table);
        return Optional.ofNullable(
                        offset.isEmpty() ? null : PositionFormat.parse(offset).position())
                .filter(position -> position.copy().state() != Position.State.AGAIN);
    }

    /** What was last sent of this very table, also if it waits for a new copy. */
    public @Nullable SentDefinition shape(CatalogTable table) {
        Position position =
                has(table.name()) ? PositionFormat.parse(of(table.name())).position() : null;
        return position != null && position.identity().objectId() == table.objectId() ? position.shape() : null;
    }

    public Map<TableName, PositionFormat.Stored> ofTables(List<TableName> tables) {
        return tables.stream()
                .filter(this::has)
                .collect(Collectors.toMap(table -> table, table -> PositionFormat.parse(of(table))));
    }

    public @Nullable GuardMemory guards() {
        return GuardMemory.read(stored.get(GuardMemory.partition(database)));
    }

    public boolean isCopied(TableName table) {
        return position(table)
                .filter(position -> position.copy().state() == Position.State.DONE)
                .isPresent();
    }

    /** Why the source can't go on from the table's offset, if it can't. */
    public Optional<String> gap(CatalogTable table, DatabaseVersion now) {
        Long minValid = table.minValidVersion();
        return minValid == null
                ? Optional.empty()
                : position(table.name()).flatMap(known -> HistoryCheck.gap(known, table, minValid, now));
    }

    private Map<String, Object> of(TableName table) {
        return stored.getOrDefault(PositionFormat.partition(database, table), Map.of());
    }
}
