package io.ctsync.sink.model;

import io.ctsync.common.wire.RecordVersion;
import io.ctsync.common.wire.SentTable;
import org.jspecify.annotations.Nullable;

/**
 * What decides how a record is bound to its destination table: its table's columns, and where they stand in its history.
 *
 * @param stamp what its records' stamps have in common; null for records that have none
 */
public record RecordShape(SourceTable table, @Nullable RecordVersion stamp, boolean fullCopy) {
    public static RecordShape of(Change change) {
        return change.stamp() == null
                ? new RecordShape(change.table(), null, mayBeCopied(change))
                : of(change.table(), change.stamp());
    }

    public static RecordShape of(SourceTable table, RecordVersion stamp) {
        return new RecordShape(table, stamp.withoutRunAndVersion(), stamp.fullCopy());
    }

    /** The shape that the table's next records will have. */
    public static RecordShape of(SentTable table) {
        return of(new SourceTable(table.origin(), table.topic(), table.columns(), false), table.stamp());
    }

    /** A quick test, which may miss an equal shape. */
    public boolean isOf(Change change) {
        RecordVersion other = change.stamp();
        return table == change.table()
                && (other == null
                        ? stamp == null && fullCopy == mayBeCopied(change)
                        : other.withoutRunAndVersion().equals(stamp));
    }

    /** Another connector's record says whether a snapshot read it. An unwrapped row doesn't, and so may be a copy's. */
    private static boolean mayBeCopied(Change change) {
        return change.action() == Change.Action.UPSERT
                && (change.versions().copy() || change.versions().equals(VersionRange.UNKNOWN));
    }
}
