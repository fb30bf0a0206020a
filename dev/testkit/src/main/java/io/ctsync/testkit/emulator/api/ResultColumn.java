package io.ctsync.testkit.emulator.api;

/** A column of a result set or of a bulk load. */
public record ResultColumn(String name, DataType type, boolean nullable, boolean identity, boolean computed) {}
