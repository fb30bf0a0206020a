package io.ctsync.sink.config;

/** What to do with a seventh fractional digit, an offset, NUL or half a surrogate pair, none of which PostgreSQL's types hold. */
public enum InexactMode {
    /** Store the nearest value, and the source's own in a text column beside it. */
    EXACT,
    /** Store only the nearest value, and log that once per column. */
    WARN,
    /** Stop, and name the row. */
    FAIL,
    /** Create text columns for the time types concerned, and stop at the rest. */
    TEXT
}
