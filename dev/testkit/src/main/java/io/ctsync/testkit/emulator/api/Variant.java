package io.ctsync.testkit.emulator.api;

/** A sql_variant value with its base type. */
public record Variant(DataType type, Object value) {}
