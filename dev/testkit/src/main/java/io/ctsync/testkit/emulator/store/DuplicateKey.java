package io.ctsync.testkit.emulator.store;

/** A write that a unique index refused. The message is H2's, and names the index. */
public final class DuplicateKey extends RuntimeException {
    private static final long serialVersionUID = 1L;

    DuplicateKey(String message) {
        super(message, null, false, false);
    }
}
