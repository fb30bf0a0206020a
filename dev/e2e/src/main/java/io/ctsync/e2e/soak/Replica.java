package io.ctsync.e2e.soak;

import io.ctsync.e2e.demo.Layout;
import io.ctsync.e2e.demo.Mirror;

/** A destination database, and the layout that feeds it. */
record Replica(Layout layout, Mirror mirror) {
    @Override
    public String toString() {
        return mirror.label() + " mirror of the " + Rig.prefix(layout) + " layout";
    }
}
