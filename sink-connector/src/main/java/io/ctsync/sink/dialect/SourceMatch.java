package io.ctsync.sink.dialect;

/** Whether a destination table is the one that records were read from. */
public enum SourceMatch {
    OTHER,
    /** It is tracked and looks the same, as the source does after a failover, and as a copy of its files does. */
    LIKELY,
    CERTAIN
}
