package io.ctsync.sink.model;

/** How many rows a write changed. A row that can't be updated in place is replaced: deleted, and inserted again. */
public record RowCounts(long replaced, long deleted, long updated, long inserted) {
    public static final RowCounts NONE = new RowCounts(0, 0, 0, 0);

    /** The replaced rows that were inserted again, which count as updated. */
    public long reinserted() {
        return Math.min(replaced, inserted);
    }

    public RowCounts plus(RowCounts other) {
        return new RowCounts(
                replaced + other.replaced, deleted + other.deleted, updated + other.updated, inserted + other.inserted);
    }
}
