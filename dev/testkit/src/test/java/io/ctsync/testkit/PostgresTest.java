package io.ctsync.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.OffsetDateTime;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class PostgresTest {
    @Test
    void givesUtf8DatabasesThatNeedAPassword() {
        try (TestDatabase database = Postgres.shared().createDatabase()) {
            assertThat(database.query("SELECT current_setting('server_encoding'), current_setting('wal_level'),"
                            + " timestamptz '0001-01-01 00:00Z', NULL"))
                    .containsExactly(Arrays.asList("UTF8", "logical", OffsetDateTime.parse("0001-01-01T00:00Z"), null));
            assertThatThrownBy(() -> DriverManager.getConnection(database.url("postgres", "wrong")))
                    .hasMessageContaining("password authentication failed");
        }
    }

    @Test
    void aHungProxyHoldsAStatementBackAndDeliversItLate() throws SQLException {
        try (TestDatabase database = Postgres.shared().createDatabase();
                TcpProxy proxy = new TcpProxy(database.url());
                Connection connection = DriverManager.getConnection(proxy.url());
                Statement statement = connection.createStatement()) {
            database.execute("CREATE TABLE late (id int)");
            connection.setNetworkTimeout(Runnable::run, 300);
            proxy.hang();
            assertThatThrownBy(() -> statement.execute("INSERT INTO late VALUES (1)"))
                    .hasRootCauseInstanceOf(SocketTimeoutException.class);
            assertThat(database.query("SELECT id FROM late")).isEmpty();
            proxy.restore();
            await().until(() -> database.query("SELECT id FROM late").size() == 1);
        }
    }

    @Test
    void theProxyCutsConnectionsAndComesBack() throws SQLException {
        try (TcpProxy proxy = new TcpProxy(Postgres.shared().url());
                Connection first = DriverManager.getConnection(proxy.url())) {
            assertThat(first.isValid(10)).isTrue();
            proxy.goDown();
            assertThat(first.isValid(10)).isFalse();
            assertThatThrownBy(() -> DriverManager.getConnection(proxy.url())).isInstanceOf(SQLException.class);
            proxy.restore();
            try (Connection second = DriverManager.getConnection(proxy.url())) {
                assertThat(second.isValid(10)).isTrue();
            }
        }
    }
}
