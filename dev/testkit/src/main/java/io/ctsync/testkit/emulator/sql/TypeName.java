package io.ctsync.testkit.emulator.sql;

import java.util.List;

/** A type as written; max is {@link DataType#MAX}. */
public record TypeName(ObjectName name, List<Integer> arguments) {}
