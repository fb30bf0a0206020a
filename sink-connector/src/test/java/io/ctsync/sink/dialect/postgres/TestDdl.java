package io.ctsync.sink.dialect.postgres;

import io.ctsync.sink.config.InexactMode;
import io.ctsync.sink.dialect.Ddl;

/** PostgreSQL's DDL, which needs no connection, for the tests of other packages. */
public final class TestDdl {
    public static final Ddl POSTGRES = new PostgresDdl(InexactMode.EXACT);

    private TestDdl() {}
}
