package io.ctsync.e2e.soak;

import io.ctsync.testkit.JdbcUrl;
import io.ctsync.testkit.TcpProxy;
import io.ctsync.testkit.TestDatabase;

/** The connectors' way to a database server. The workload and the comparison go around it. */
record Link(TcpProxy proxy) {
    /** Short, so that a hang needn't last the default ten minutes. */
    static final int SOCKET_TIMEOUT_SECONDS = 10;

    JdbcUrl to(TestDatabase database) {
        JdbcUrl url = JdbcUrl.parse(proxy.url()).withDatabase(database.name());
        // PostgreSQL's driver counts in seconds, and SQL Server's in milliseconds.
        return url.with("socketTimeout", Integer.toString(SOCKET_TIMEOUT_SECONDS * (url.isPostgres() ? 1 : 1000)));
    }
}
