package io.ctsync.testkit.emulator.tds;

import static io.ctsync.testkit.emulator.tds.ScriptedBackend.column;
import static io.ctsync.testkit.emulator.tds.ScriptedBackend.select;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.Output;
import io.ctsync.testkit.emulator.api.Output.Command;
import io.ctsync.testkit.emulator.api.Parameter;
import io.ctsync.testkit.emulator.api.SqlError;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TdsProtocolTest {
    private static final DataType INT = DataType.of(Kind.INT);

    private final ScriptedBackend backend = new ScriptedBackend();

    @AfterEach
    void stop() {
        backend.server.close();
    }

    @Test
    void logsIn() throws Exception {
        try (Connection connection = backend.connect("databaseName=shop;applicationName=app")) {
            assertThat(backend.loggedIn).isEqualTo("sa/shop/app");
            assertThat(connection.getCatalog()).isEqualTo("shop");
        }
        assertThat(backend.closed.await(10, SECONDS)).isTrue();
    }

    @Test
    void refusesAWrongPassword() {
        assertThat(errorOf(() -> DriverManager.getConnection(backend.server.jdbcUrl(), "sa", "wrong")))
                .isEqualTo(18456);
    }

    @Test
    void keepsTheOrderOfCountsResultsAndErrors() throws Exception {
        backend.script = (sql, output) -> {
            output.transactionBegan();
            output.done(Command.DELETE, 3);
            select(output, INT, 7L);
            output.error(new SqlError(2627, 14, "Duplicate"));
            output.databaseChanged("other", "Japanese_CI_AS");
            output.done(Command.UPDATE, 4);
            output.transactionEnded(true);
        };
        try (Connection connection = backend.connect("")) {
            Statement statement = connection.createStatement();
            assertThat(statement.execute("work")).isFalse();
            assertThat(statement.getUpdateCount()).isEqualTo(3);
            assertThat(statement.getMoreResults()).isTrue();
            assertThat(errorOf(statement::getMoreResults)).isEqualTo(2627);
            assertThat(statement.getMoreResults()).isFalse();
            assertThat(statement.getUpdateCount()).isEqualTo(4);
            assertThat(connection.getCatalog()).isEqualTo("other");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"prepareMethod=prepexec", "prepareMethod=prepare"})
    void preparesExecutesAndReleasesStatements(String method) throws Exception {
        try (Connection connection = backend.connect(method + ";serverPreparedStatementDiscardThreshold=2")) {
            for (int round = 0; round < 5; round++) {
                try (PreparedStatement statement = connection.prepareStatement("update ?")) {
                    for (int value = 0; value < 4; value++) {
                        statement.setInt(1, value);
                        assertThat(statement.executeUpdate()).isEqualTo(1);
                    }
                }
            }
        }
        assertThat(backend.statements).hasSize(20).containsOnly("(@P0 int) update @P0");
        assertThat(backend.parameters).extracting(Parameter::value).startsWith(0L, 1L, 2L, 3L, 0L);
    }

    @Test
    void answersEachCallOfABatch() throws Exception {
        backend.script = (sql, output) -> {
            long value =
                    (Long) backend.parameters.get(backend.parameters.size() - 1).value();
            if (value == 3) {
                output.error(new SqlError(547, "Conflict"));
            } else {
                output.done(Command.INSERT, value);
            }
        };
        try (Connection connection = backend.connect("")) {
            PreparedStatement statement = connection.prepareStatement("insert ?");
            for (int value = 0; value < 6; value++) {
                statement.setInt(1, value);
                statement.addBatch();
            }
            assertThat(catchThrowableOfType(BatchUpdateException.class, statement::executeBatch)
                            .getUpdateCounts())
                    .containsExactly(0, 1, 2, Statement.EXECUTE_FAILED, 4, 5);
        }
    }

    @Test
    void countsTheCallsOwnParametersTowardsTheLimit() throws Exception {
        try (Connection connection = backend.connect("")) {
            assertThat(withParameters(connection, 2098).executeUpdate()).isEqualTo(1);
            assertThat(errorOf(withParameters(connection, 2099)::executeUpdate)).isEqualTo(8003);
        }
    }

    @Test
    void reportsAnErrorInTheMiddleOfAResult() throws Exception {
        backend.script = (sql, output) -> select(output, INT, 1L, "not an int");
        try (Connection connection = backend.connect("")) {
            ResultSet rows = connection.prepareStatement("select").executeQuery();
            assertThat(rows.next()).isTrue();
            assertThatThrownBy(rows::next).hasMessageContaining("The emulator failed");
            assertStillUsable(connection);
        }
    }

    @Test
    void cancelsABlockedRequest() throws Exception {
        backend.script = (sql, output) -> {
            try {
                backend.cancelled.await();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        };
        try (Connection connection = backend.connect("")) {
            Statement statement = connection.createStatement();
            statement.setQueryTimeout(1);
            assertThatThrownBy(() -> statement.execute("wait")).isInstanceOf(SQLTimeoutException.class);
            assertStillUsable(connection);
        }
    }

    @Test
    void cancelsAResultThatTheClientIsNotReading() throws Exception {
        backend.script = (sql, output) -> selectUntilCancelled(output);
        try (Connection connection = backend.connect("")) {
            Statement statement = connection.prepareStatement("select");
            assertThat(((PreparedStatement) statement).executeQuery().next()).isTrue();
            statement.cancel();
            statement.close();
            assertStillUsable(connection);
        }
    }

    @Test
    void endsTheRequestAndTheSessionOfAClientThatLeaves() throws Exception {
        backend.script = (sql, output) -> selectUntilCancelled(output);
        Connection connection = backend.connect("");
        connection.createStatement().executeQuery("select");
        connection.abort(Runnable::run);
        assertThat(backend.closed.await(10, SECONDS)).isTrue();
    }

    @Test
    void disconnectsAKilledSession() throws Exception {
        try (Connection connection = backend.connect("")) {
            backend.disconnect.run();
            assertThat(connection.isValid(5)).isFalse();
            assertThat(backend.closed.await(10, SECONDS)).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {512, 8000, 32767})
    void streamsManyPackets(int packetSize) throws Exception {
        int count = 300_000;
        backend.script = (sql, output) -> {
            output.columns(List.of(column("n", INT)));
            for (long n = 1; n <= count; n++) {
                output.row(new Object[] {n});
            }
            output.done(Command.SELECT, count);
        };
        try (Connection connection = backend.connect("packetSize=" + packetSize)) {
            ResultSet rows = connection.createStatement().executeQuery("select");
            long sum = 0;
            while (rows.next()) {
                sum += rows.getInt(1);
            }
            assertThat(sum).isEqualTo((long) count * (count + 1) / 2);
        }
    }

    private void selectUntilCancelled(Output output) {
        output.columns(List.of(column("n", INT)));
        while (backend.cancelled.getCount() > 0) {
            output.row(new Object[] {1L});
        }
    }

    private void assertStillUsable(Connection connection) throws SQLException {
        backend.script = (sql, output) -> output.done(Command.UPDATE, 42);
        assertThat(connection.createStatement().executeUpdate("update")).isEqualTo(42);
    }

    private static PreparedStatement withParameters(Connection connection, int count) throws SQLException {
        PreparedStatement statement = connection.prepareStatement("update " + "?,".repeat(count));
        for (int i = 1; i <= count; i++) {
            statement.setInt(i, i);
        }
        return statement;
    }

    private static int errorOf(ThrowingCallable call) {
        return catchThrowableOfType(SQLException.class, call).getErrorCode();
    }
}
