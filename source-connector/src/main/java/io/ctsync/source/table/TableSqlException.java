package io.ctsync.source.table;

import io.ctsync.common.jdbc.SqlErrors;
import java.sql.SQLException;

/** The server's error while one table was read. If it doesn't pass, it is that table's failure. */
public final class TableSqlException extends SQLException {
    private static final long serialVersionUID = 1L;

    private final transient TableStream table;

    TableSqlException(TableStream table, SQLException error) {
        super(
                SqlErrors.explained("While reading " + table.origin() + ": ", error, "")
                        .getMessage(),
                error.getSQLState(),
                error.getErrorCode(),
                error);
        this.table = table;
    }

    public TableStream table() {
        return table;
    }
}
