package io.ctsync.sink.model;

import io.ctsync.common.wire.RecordVersion;
import io.ctsync.common.wire.SentTable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What decides how a record is bound to its destination table: its table's columns, and where they stand in its history. */
public record RecordShape(
        SourceTable table,
        boolean stamped,
        long tableCreated,
        long generation,
        boolean fullCopy,
        long definition,
        @Nullable String databaseId) {
    public static RecordShape of(Change change) {
        return change.stamp() == null
                ? new RecordShape(change.table(), false, 0, 0, mayBeCopied(change), 0, null)
                : of(change.table(), change.stamp());
    }

    /** Another connector's record says whether a snapshot read it. An unwrapped row doesn't, and so may be a copy's. */
    private static boolean mayBeCopied(Change change) {
        return change.action() == Change.Action.UPSERT
                && (change.versions().copy() || change.versions().equals(VersionRange.UNKNOWN));
    }

    public static RecordShape of(SourceTable table, RecordVersion stamp) {
        return new RecordShape(
                table,
                true,
                stamp.tableCreated(),
                stamp.generation(),
                stamp.fullCopy(),
                stamp.definition(),
                stamp.databaseId());
    }

    /** The shape that the table's next records will have. */
    public static RecordShape of(SentTable table) {
        return of(new SourceTable(table.origin(), table.topic(), table.columns(), false), table.stamp());
    }

    /** A quick test, which may miss an equal shape. */
    public boolean isOf(Change change) {
        RecordVersion stamp = change.stamp();
        return table == change.table()
                && (stamp == null
                        ? !stamped && fullCopy == mayBeCopied(change)
                        : stamped
                                && tableCreated == stamp.tableCreated()
                                && generation == stamp.generation()
                                && definition == stamp.definition()
                                && Objects.equals(databaseId, stamp.databaseId()));
    }

    /** What its records' stamps have in common. */
    public @Nullable RecordVersion stamp() {
        return stamped ? new RecordVersion(tableCreated, generation, fullCopy, definition, 0, 0, databaseId) : null;
    }
}
