package io.ctsync.source.config;

import io.ctsync.common.model.TableName;
import java.util.Set;

/** The tables in which procedures announce their calls. */
public final class CallTables {
    private static final Set<TableName> NAMES =
            Set.of(new TableName("ctsync", "ctsync_calls"), new TableName("ctsync", "ctsync_call_arguments"));

    private CallTables() {}

    /** They are never replicated, so that creating them doesn't disturb a source that takes every tracked table. */
    public static boolean contains(TableName table) {
        return NAMES.contains(table);
    }
}
