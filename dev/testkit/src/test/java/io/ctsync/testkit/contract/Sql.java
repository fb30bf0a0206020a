package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.testkit.UncheckedSqlException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** One connection, with results as text so that a test reads like a transcript. */
record Sql(Connection connection) {
    /** Runs each batch to its end through a plain statement, so that options and #temp tables last. */
    void run(String... batches) {
        Stream.of(batches).forEach(this::rows);
    }

    /** The rows of all results, with their values joined by '|'. With parameters the SQL goes as an RPC. */
    List<String> rows(String sql, Object... parameters) {
        try (Statement statement =
                parameters.length == 0 ? connection.createStatement() : connection.prepareStatement(sql)) {
            List<String> rows = new ArrayList<>();
            boolean hasRows = parameters.length == 0
                    ? statement.execute(sql)
                    : execute((PreparedStatement) statement, parameters);
            while (hasRows || statement.getUpdateCount() != -1) {
                if (hasRows) {
                    read(statement.getResultSet(), rows);
                }
                hasRows = statement.getMoreResults();
            }
            return rows;
        } catch (SQLException e) {
            throw new UncheckedSqlException(sql, e);
        }
    }

    private static boolean execute(PreparedStatement statement, Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement.execute();
    }

    private static void read(ResultSet results, List<String> rows) throws SQLException {
        while (results.next()) {
            List<String> values = new ArrayList<>();
            for (int i = 1; i <= results.getMetaData().getColumnCount(); i++) {
                Object value = results.getObject(i);
                values.add(
                        value instanceof byte[] bytes
                                ? "0x" + HexFormat.of().withUpperCase().formatHex(bytes)
                                : String.valueOf(value));
            }
            rows.add(String.join("|", values));
        }
    }

    String row(String sql, Object... parameters) {
        List<String> rows = rows(sql, parameters);
        assertThat(rows).as(sql).hasSize(1);
        return rows.get(0);
    }

    /** The number of the first error, or 0. */
    int error(String sql, Object... parameters) {
        try {
            rows(sql, parameters);
            return 0;
        } catch (UncheckedSqlException e) {
            if (e.errorCode() == 0) {
                throw e;
            }
            return e.errorCode();
        }
    }

    long version() {
        return Long.parseLong(row("SELECT CHANGE_TRACKING_CURRENT_VERSION()"));
    }
}
