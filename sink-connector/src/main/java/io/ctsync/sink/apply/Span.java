package io.ctsync.sink.apply;

import io.ctsync.sink.dialect.StagedTable;
import io.ctsync.sink.state.SyncLog;

/** The versions and the age of a run of changes, for the sync log. Other connectors' records have version 0. */
public record Span(long fromVersion, long toVersion, long oldestMs, boolean copy) {
    public static final Span UNKNOWN = new Span(Long.MAX_VALUE, 0, Long.MAX_VALUE, false);

    public Span with(Span other) {
        return new Span(
                Math.min(fromVersion, other.fromVersion),
                Math.max(toVersion, other.toVersion),
                Math.min(oldestMs, other.oldestMs),
                copy || other.copy);
    }

    public SyncLog.Entry entry(String table, StagedTable.Counts counts, String detail) {
        return new SyncLog.Entry(
                table,
                Math.min(fromVersion, toVersion),
                toVersion,
                counts,
                lagMs(),
                copy ? SyncLog.Status.COPYING : SyncLog.Status.APPLIED,
                detail);
    }

    public long lagMs() {
        return Math.max(0, System.currentTimeMillis() - oldestMs);
    }
}
