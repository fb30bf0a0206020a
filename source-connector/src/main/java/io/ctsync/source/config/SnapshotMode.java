package io.ctsync.source.config;

/** When tables are copied. In every mode, one can also be marked for a copy through its offset. */
public enum SnapshotMode {
    /** Each table is copied once, and lost history stops the task. */
    INITIAL,
    /** A table is also copied whenever its history is lost. */
    WHEN_NEEDED,
    /** No table is copied, and only changes are sent. */
    NO_DATA,
    /** Each table is copied once, and nothing is sent after that. */
    INITIAL_ONLY
}
