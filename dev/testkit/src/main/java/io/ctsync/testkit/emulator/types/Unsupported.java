package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.SqlError;

/** The error for T-SQL that may be valid but that the emulator does not model. */
public final class Unsupported {
    /** The number that Azure SQL gives to a feature that it lacks. */
    public static final int NUMBER = 40517;

    private Unsupported() {}

    public static SqlError feature(String what) {
        return new SqlError(NUMBER, "The emulator does not support " + what + ".");
    }
}
