package io.ctsync.source.catalog;

/** Why a call's rows were sent in its place. The names are a metric's keys, and docs/procedures.md explains each. */
public enum CallObstacle {
    NEWER_FORMAT,
    SHARED_TRANSACTION,
    CONCURRENT_WRITE,
    NO_CHECKPOINT_AT_ENTRY,
    DEFINITION_CHANGED,
    OTHER_TABLE,
    COPYING,
    FILTERED,
    GENERATED_COLUMN
}
