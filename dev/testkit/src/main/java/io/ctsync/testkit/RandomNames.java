package io.ctsync.testkit;

import java.security.SecureRandom;
import java.util.HexFormat;

/** Names and passwords that differ between runs, so that several runs can share a server. */
public final class RandomNames {
    private static final SecureRandom RANDOM = new SecureRandom();

    private RandomNames() {}

    public static String database() {
        return "ctsync_" + hex(5);
    }

    /** Meets SQL Server's password policy, and needs no quoting in a URL. */
    public static String password() {
        return "Pw-" + hex(12);
    }

    private static String hex(int byteCount) {
        byte[] bytes = new byte[byteCount];
        RANDOM.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
