package io.ctsync.sink.layout.publication;

import java.util.BitSet;

/** Tells a connection's staging tables apart. Numbers are reused, which keeps the server's plan cache small. */
public final class StageNumbers {
    private final BitSet used = new BitSet();

    /** Takes the lowest free number from 1, since the table layout uses 0. */
    int take() {
        int number = used.nextClearBit(1);
        used.set(number);
        return number;
    }

    void release(int number) {
        used.clear(number);
    }
}
