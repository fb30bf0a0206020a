package io.ctsync.source.inspect;

import io.ctsync.common.model.TableName;
import io.ctsync.source.guard.GuardMemory;
import io.ctsync.source.position.PositionFormat;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The source's offsets, as Connect last stored them. */
public record SourceOffsets(String database, Map<Map<String, String>, Map<String, Object>> stored) {
    /** The offsets that make the source copy these tables again. */
    public Map<Map<String, String>, Map<String, Object>> markedForCopy(List<TableName> tables) {
        Map<Map<String, String>, Map<String, Object>> marked = new HashMap<>();
        for (TableName table : tables) {
            Map<String, String> partition = PositionFormat.partition(database, table);
            marked.put(partition, PositionFormat.markedForCopy(stored.getOrDefault(partition, Map.of())));
        }
        return marked;
    }

    List<TableName> tables() {
        return stored.keySet().stream()
                .flatMap(partition -> PositionFormat.table(database, partition).stream())
                .toList();
    }

    Map<TableName, PositionFormat.Stored> ofTables(List<TableName> tables) {
        return PositionFormat.stored(stored, database, tables);
    }

    @Nullable
    GuardMemory guards() {
        return GuardMemory.read(stored.get(GuardMemory.partition(database)));
    }
}
