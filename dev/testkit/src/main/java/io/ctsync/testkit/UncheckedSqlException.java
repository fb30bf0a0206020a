package io.ctsync.testkit;

import java.sql.SQLException;

/** A fixture's statement failed. */
public final class UncheckedSqlException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int errorCode;

    public UncheckedSqlException(String context, SQLException cause) {
        super(cause.getMessage() + " (" + context + ")", cause);
        this.errorCode = cause.getErrorCode();
    }

    /** SQL Server's error number. */
    public int errorCode() {
        return errorCode;
    }
}
