package io.ctsync.sink.dialect;

import io.ctsync.sink.model.Binding;
import java.sql.SQLException;

/** Writes the rows of one binding, in its write mode. */
public interface TableWriter {
    Binding binding();

    /**
     * @param number tells it from the connection's other stages
     * @param unordered whether an older record of a key can arrive after a newer one. Every row must then have a stamp.
     */
    StagedTable stage(int number, boolean unordered);

    /** Writes rows that are all likely to be new, where that is quicker without staging. False if it wrote none. */
    default boolean append(Batch batch) throws SQLException {
        return false;
    }

    /** Whether a column that {@link Dialect#alters} a value is to get an exact column beside it. */
    default boolean addsExactColumns() {
        return false;
    }
}
