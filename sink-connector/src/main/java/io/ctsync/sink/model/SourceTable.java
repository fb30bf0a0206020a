package io.ctsync.sink.model;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.Origin;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A source table as one record describes it.
 *
 * @param topic after any routing transform
 * @param keyOnly the columns are just the key's, as for a tombstone, and say nothing about the rest
 */
public record SourceTable(Origin origin, String topic, List<Column> columns, boolean keyOnly) {
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SourceTable table
                && origin.equals(table.origin)
                && topic.equals(table.topic)
                && keyOnly == table.keyOnly
                && columns.equals(table.columns);
    }

    /** Leaves out the columns, since a batch looks its tables up wherever a row follows a tombstone. */
    @Override
    public int hashCode() {
        return 31 * origin.hashCode() + columns.size();
    }
}
