package io.ctsync.testkit.emulator.tds;

import io.ctsync.testkit.emulator.api.Backend;
import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.Output;
import io.ctsync.testkit.emulator.api.Parameter;
import io.ctsync.testkit.emulator.api.ResultColumn;
import io.ctsync.testkit.emulator.api.Session;
import io.ctsync.testkit.emulator.api.SqlError;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.BiConsumer;

/** A served backend for one client, which answers by a test's script and notes what it received. */
final class ScriptedBackend implements Backend, Session {
    static final String PASSWORD = "pässwörd-1";
    static final String COLLATION = "SQL_Latin1_General_CP1_CI_AS";

    final TdsServer server = new TdsServer(this);
    final List<String> statements = new CopyOnWriteArrayList<>();
    final List<Parameter> parameters = new CopyOnWriteArrayList<>();
    final List<Object[]> loadedRows = new CopyOnWriteArrayList<>();
    final CountDownLatch cancelled = new CountDownLatch(1);
    final CountDownLatch closed = new CountDownLatch(1);
    volatile BiConsumer<String, Output> script = (sql, output) -> output.done(Output.Command.UPDATE, 1);
    volatile String loggedIn;
    volatile Runnable disconnect;

    Connection connect(String properties) throws SQLException {
        return DriverManager.getConnection(server.jdbcUrl() + ";socketTimeout=20000;" + properties, "sa", PASSWORD);
    }

    static ResultColumn column(String name, DataType type) {
        return new ResultColumn(name, type, true, false, false);
    }

    static void select(Output output, DataType type, Object... values) {
        output.columns(List.of(column("c", type)));
        for (Object value : values) {
            output.row(new Object[] {value});
        }
        output.done(Output.Command.SELECT, values.length);
    }

    /** Answers the queries with which the driver prepares a bulk copy into one column. */
    void acceptBulkCopyInto(DataType type) {
        script = (sql, output) -> {
            if (sql.startsWith("INSERT BULK")) {
                output.done(Output.Command.OTHER, -1);
            } else {
                select(output, type);
            }
        };
    }

    @Override
    public Session login(String user, String password, String database, String application, Runnable disconnect) {
        if (!password.equals(PASSWORD)) {
            throw new SqlError(18456, 14, "Login failed for user '" + user + "'.");
        }
        this.loggedIn = user + "/" + database + "/" + application;
        this.disconnect = disconnect;
        return this;
    }

    @Override
    public String database() {
        return "shop";
    }

    @Override
    public String collation() {
        return COLLATION;
    }

    @Override
    public int id() {
        return 51;
    }

    @Override
    public void batch(String sql, Output output) {
        statements.add(sql.strip());
        script.accept(sql, output);
    }

    @Override
    public void execute(String sql, String declarations, List<Parameter> arguments, Output output) {
        parameters.addAll(arguments);
        batch("(" + declarations + ") " + sql, output);
    }

    @Override
    public int call(String procedure, List<Parameter> arguments, Output output) {
        execute(procedure, "", arguments, output);
        return 0;
    }

    @Override
    public void bulkLoad(List<ResultColumn> columns, Iterator<Object[]> rows, Output output) {
        rows.forEachRemaining(loadedRows::add);
        output.done(Output.Command.BULK_INSERT, loadedRows.size());
    }

    @Override
    public void cancel() {
        cancelled.countDown();
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
