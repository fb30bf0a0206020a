package io.ctsync.source.catalog;

import java.sql.SQLException;

/** A table, or its tracking, went away between two statements of one cycle. The next cycle finds out what happened. */
public final class CatalogChangedException extends SQLException {
    private static final long serialVersionUID = 1L;

    public CatalogChangedException(String message) {
        super(message);
    }
}
