package io.ctsync.sink.layout.publication;

import java.util.BitSet;

/** Tells a connection's staging tables apart. Numbers are reused, which keeps the server's plan cache small. */
public final class StageNumbers {
    private final BitSet used = new BitSet();

    /** 0 is the table layout's. */
    int take() {
        int number = used.nextClearBit(1);
        used.set(number);
        return number;
    }

    void release(int number) {
        used.clear(number);
    }
}
