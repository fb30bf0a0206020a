package io.ctsync.sink.schema;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.procedure.Delegation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of one source table, in one shape, go into one destination table.
 *
 * @param revision that of the destination table when this was worked out
 * @param columns the key's first, in its order, then the others that can be written
 * @param isMirror the sink created the table, and nothing else feeds it
 * @param delegation set where procedures take the rows; the table and its columns are then the upsert procedure and its parameters
 */
public record Binding(
        Origin origin,
        TableName table,
        long revision,
        List<Bound> columns,
        int keySize,
        boolean isMirror,
        @Nullable Delegation delegation) {
    /** @param index the column's place in the record */
    public record Bound(int index, Column source, TargetColumn target) {}

    public List<Bound> key() {
        return columns.subList(0, keySize);
    }

    /** If so, one row's records can be in different partitions, and their order must be kept per key. */
    public boolean keyHasSpellings() {
        return key().stream()
                .anyMatch(column -> column.source().id() != 0
                        && column.source().type().kind().hasSpellings());
    }
}
