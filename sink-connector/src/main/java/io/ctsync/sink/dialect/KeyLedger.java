package io.ctsync.sink.dialect;

import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.model.TargetColumn;
import java.sql.SQLException;
import java.util.List;

/**
 * Keeps the last version of each key that has several spellings, since their records arrive through different partitions. The
 * stages write it. These methods remove what is no longer needed, in the caller's transaction.
 */
public interface KeyLedger {
    int ENTRIES_PER_PRUNE = 100_000;

    /**
     * Removes some entries that only guard against records which are true before this version, and returns whether there may be
     * more. Call it only once every partition of the table has been applied beyond all such records, and while no task writes the table.
     */
    boolean prune(Binding binding, long generation, long version) throws SQLException;

    /** For when the table has only rows that this generation delivered, and takes no more records of earlier ones. */
    default void forgetBefore(TableName table, Origin origin, long generation) throws SQLException {}

    /** For a source table that no longer feeds the table, or no longer with this key. */
    void drop(TableName table, Origin origin, List<TargetColumn> key) throws SQLException;
}
