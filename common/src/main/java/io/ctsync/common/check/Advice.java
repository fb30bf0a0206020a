package io.ctsync.common.check;

import io.ctsync.common.model.TableName;

/** The ways out that several messages end in. */
public final class Advice {
    private Advice() {}

    /** A name that a shell would take apart is quoted. */
    public static String resync(TableName table) {
        String name = table.toString();
        return "Run: ctsync resync " + (name.matches("[\\w.]+") ? name : "'" + name.replace("'", "'\\''") + "'");
    }
}
