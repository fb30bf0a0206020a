package io.ctsync.sink.model;

/** The versions and the age of a run of changes, for the sync log. Other connectors' records have version 0. */
public record VersionRange(long fromVersion, long toVersion, long oldestMs, boolean copy) {
    public static final VersionRange UNKNOWN = new VersionRange(Long.MAX_VALUE, 0, Long.MAX_VALUE, false);

    public VersionRange with(VersionRange other) {
        return new VersionRange(
                Math.min(fromVersion, other.fromVersion),
                Math.max(toVersion, other.toVersion),
                Math.min(oldestMs, other.oldestMs),
                copy || other.copy);
    }

    public long lagMs() {
        return Math.max(0, System.currentTimeMillis() - oldestMs);
    }
}
