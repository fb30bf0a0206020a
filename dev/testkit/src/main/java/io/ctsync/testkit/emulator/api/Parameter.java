package io.ctsync.testkit.emulator.api;

import org.jspecify.annotations.Nullable;

/** An argument of a remote procedure call; the name is empty when it is passed by position. */
public record Parameter(
        String name, DataType type, @Nullable Object value) {}
