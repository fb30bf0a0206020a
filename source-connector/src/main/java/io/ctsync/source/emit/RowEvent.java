package io.ctsync.source.emit;

import io.ctsync.common.wire.Envelope;
import org.jspecify.annotations.Nullable;

/**
 * A row that was read.
 *
 * @param values one per column that is sent; a delete has only its key's
 * @param changeVersion null in a copy
 * @param commitTimeMs null where it isn't known
 */
public record RowEvent(
        String op,
        @Nullable Object[] values,
        @Nullable Long changeVersion,
        @Nullable Long commitTimeMs) {
    public boolean isDelete() {
        return op.equals(Envelope.DELETE);
    }
}
