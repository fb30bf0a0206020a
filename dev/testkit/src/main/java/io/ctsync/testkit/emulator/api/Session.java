package io.ctsync.testkit.emulator.api;

import java.util.Iterator;
import java.util.List;

/** One client's connection. Errors go to the {@link Output}; only {@link #cancel} may come from another thread. */
public interface Session extends AutoCloseable {
    String database();

    String collation();

    int id();

    void batch(String sql, Output output);

    /** Runs SQL in a scope of its own, as sp_executesql does; declarations read like "@P0 int,@P1 nvarchar(4000)". */
    void execute(String sql, String declarations, List<Parameter> parameters, Output output);

    /** Calls any procedure other than sp_executesql and the prepared-handle family, and gives its return code. */
    int call(String procedure, List<Parameter> parameters, Output output);

    /** Takes the rows that the preceding INSERT BULK announced, typed as the client sent them. */
    void bulkLoad(List<ResultColumn> columns, Iterator<Object[]> rows, Output output);

    /** Makes the running request return early and without an error. */
    void cancel();

    /** Rolls back what is open. */
    @Override
    void close();
}
