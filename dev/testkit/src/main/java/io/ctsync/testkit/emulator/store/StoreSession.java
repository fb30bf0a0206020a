package io.ctsync.testkit.emulator.store;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.types.Numbers;
import io.ctsync.testkit.emulator.types.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.h2.api.ErrorCode;
import org.h2.command.Command;
import org.h2.engine.IsolationLevel;
import org.h2.engine.SessionLocal;
import org.h2.message.DbException;
import org.h2.result.ResultInterface;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/** One session's connection to H2. It takes and gives values in the form that {@link DataType} describes. */
public final class StoreSession implements AutoCloseable {
    private final SessionLocal session;
    private final List<Runnable> statementCleanup = new ArrayList<>();
    private final Map<String, Command> prepared = new HashMap<>();
    private long rowSetCount;

    StoreSession(SessionLocal session) {
        this.session = session;
        session.setAutoCommit(false);
    }

    static StoreSession readingUncommitted(SessionLocal session) {
        StoreSession reader = new StoreSession(session);
        session.setIsolationLevel(IsolationLevel.READ_UNCOMMITTED);
        // An open transaction would keep H2 from freeing old row versions.
        session.setAutoCommit(true);
        return reader;
    }

    public List<Object[]> query(String sql, List<DataType> types) {
        return query(sql, types, List.of(), new Object[0]);
    }

    public List<Object[]> query(String sql, List<DataType> types, List<DataType> parameterTypes, Object[] parameters) {
        try (ResultInterface result = bind(sql, parameterTypes, parameters).executeQuery(0, Integer.MAX_VALUE, false)) {
            List<Object[]> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(Encoding.decode(result.currentRow(), types));
            }
            return rows;
        } catch (DbException e) {
            throw translate(e);
        }
    }

    public long update(String sql, List<DataType> parameterTypes, Object[] parameters) {
        try {
            return bind(sql, parameterTypes, parameters).executeUpdate(null).getUpdateCount();
        } catch (DbException e) {
            throw translate(e);
        }
    }

    private Command bind(String sql, List<DataType> types, Object[] values) {
        Command command =
                types.isEmpty() ? session.prepareLocal(sql) : prepared.computeIfAbsent(sql, session::prepareLocal);
        for (int i = 0; i < types.size(); i++) {
            command.getParameters().get(i).setValue(Encoding.encode(values[i], types.get(i)), true);
        }
        return command;
    }

    private static RuntimeException translate(DbException e) {
        for (Throwable cause = e; cause != null; cause = cause.getCause()) {
            if (cause instanceof SqlError error) {
                return error;
            }
        }
        return switch (e.getErrorCode()) {
            case ErrorCode.DUPLICATE_KEY_1 -> new DuplicateKey(String.valueOf(e.getMessage()));
            // The emulator's own locks keep writers apart, so H2 sees a conflict only with a commit after a snapshot.
            case ErrorCode.DEADLOCK_1, ErrorCode.CONCURRENT_UPDATE_1 -> updateConflict();
            case ErrorCode.SCALAR_SUBQUERY_CONTAINS_MORE_THAN_ONE_ROW ->
                new SqlError(512, "Subquery returned more than 1 value.");
            case ErrorCode.NUMERIC_VALUE_OUT_OF_RANGE_1, ErrorCode.NUMERIC_VALUE_OUT_OF_RANGE_2 ->
                Numbers.overflow(Types.BIGINT);
            default -> e;
        };
    }

    public static SqlError updateConflict() {
        return new SqlError(3960, "Snapshot isolation transaction aborted due to update conflict.");
    }

    /** Gives H2 the rows as a table with columns C0, C1 and so on until the statement ends, and returns its name. */
    public String expose(List<DataType> types, List<Object[]> rows) {
        RowSet table = new RowSet(session, "R" + ++rowSetCount, types, rows);
        session.addLocalTempTable(table);
        statementCleanup.add(() -> session.removeLocalTempTable(table));
        return table.getName();
    }

    /** Adds a column to exposed rows, and returns its name. */
    public String addColumn(String exposed, DataType type, List<@Nullable Object> values) {
        return ((RowSet) session.findLocalTempTable(exposed)).addColumn(type, values);
    }

    /** An H2 expression that calls Java code, valid until the statement ends. */
    public String call(
            DataType result, Function<Object[], @Nullable Object> body, List<DataType> types, List<String> arguments) {
        long id = Callbacks.register(
                (Value[] values) -> Encoding.encode(body.apply(Encoding.decode(values, types)), result));
        statementCleanup.add(() -> Callbacks.forget(id));
        String call = arguments.isEmpty() ? "IMPURE(" + id : "PURE(" + id + "," + String.join(",", arguments);
        return "CAST(" + call + ") AS " + Encoding.sqlType(result) + ")";
    }

    public void endStatement() {
        statementCleanup.forEach(Runnable::run);
        statementCleanup.clear();
        prepared.clear();
    }

    /** Returns what undoes all later writes. */
    public Runnable savepoint() {
        SessionLocal.Savepoint savepoint = session.setSavepoint();
        return () -> session.rollbackTo(savepoint);
    }

    /** Freezes what this session reads. It must not have written anything yet. */
    public void beginSnapshot() {
        session.setIsolationLevel(IsolationLevel.SNAPSHOT);
        query("SELECT C FROM ANCHOR", List.of());
    }

    public void endTransaction(boolean commit) {
        if (commit) {
            session.commit(false);
        } else {
            session.rollback();
        }
        session.setIsolationLevel(IsolationLevel.READ_COMMITTED);
    }

    @Override
    public void close() {
        session.close();
    }
}
