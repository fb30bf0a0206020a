package io.ctsync.source.config;

/** When tables are copied. In every mode, one can also be marked for a copy through its offset. */
public enum SnapshotMode {
    /** Once; lost history stops the task. */
    INITIAL,
    /** Also whenever their history is lost. */
    WHEN_NEEDED,
    /** Never: only changes are sent. */
    NO_DATA,
    /** Once, and nothing is sent after that. */
    INITIAL_ONLY
}
