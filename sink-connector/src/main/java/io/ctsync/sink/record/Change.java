package io.ctsync.sink.record;

import io.ctsync.common.record.Notice;
import io.ctsync.common.record.Stamp;
import io.ctsync.sink.apply.Span;
import org.jspecify.annotations.Nullable;

/**
 * A row to write or delete, or a table to have.
 *
 * @param values one per column of the table
 * @param stamp null for other connectors' records and for unwrapped ones
 * @param notice what a control record says
 * @param fresh whether the row was copied or inserted, so that the destination is unlikely to have it
 */
public record Change(
        Action action,
        SourceTable table,
        @Nullable Object[] values,
        @Nullable Stamp stamp,
        Span span,
        @Nullable Notice notice,
        boolean fresh) {
    public enum Action {
        UPSERT,
        DELETE,
        /** The source has the row, and the destination refused it: a sweep must leave its older image. */
        SPARE,
        DEFINE
    }

    Change(Action action, SourceTable table, @Nullable Object[] values, @Nullable Stamp stamp) {
        this(action, table, values, stamp, Span.UNKNOWN, null, false);
    }

    public Change spared() {
        return new Change(Action.SPARE, table, values, stamp, span, notice, false);
    }

    Change spanning(Span other, boolean isFresh) {
        return new Change(action, table, values, stamp, other, notice, isFresh);
    }
}
