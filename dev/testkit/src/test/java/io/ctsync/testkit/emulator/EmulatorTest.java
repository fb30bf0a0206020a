package io.ctsync.testkit.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.testkit.JdbcUrl;
import io.ctsync.testkit.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EmulatorTest {
    @Test
    void eachEmulatorHasItsOwnServerName() throws SQLException {
        try (Emulator first = Emulator.start();
                Emulator second = Emulator.start()) {
            String name = "SELECT SERVERPROPERTY('ServerName')";
            assertThat(value(first, name))
                    .isEqualTo(value(first, "SELECT @@SERVERNAME"))
                    .isNotEqualTo(value(second, name));
        }
    }

    @ParameterizedTest
    @CsvSource({"false, 0", "true, 1"})
    void aCommitInsideASnapshotMovesTheVersionOnlyWhenAsked(boolean ignoresSnapshots, long version)
            throws SQLException {
        try (Emulator emulator = Emulator.start();
                TestDatabase database = TestDatabase.create(JdbcUrl.parse(emulator.jdbcUrl()), "")) {
            database.enableChangeTracking();
            database.execute("CREATE TABLE t (id int PRIMARY KEY)", "ALTER TABLE t ENABLE CHANGE_TRACKING");
            if (ignoresSnapshots) {
                emulator.setVersionIgnoresSnapshots(database.name(), true);
            }
            CompletableFuture<Void> write = emulator.beforeRequest(
                    database.name(),
                    sql -> sql.contains("CURRENT_VERSION"),
                    () -> database.execute("INSERT t VALUES (1)"));
            try (Connection reader = database.connect()) {
                reader.createStatement()
                        .execute("SET TRANSACTION ISOLATION LEVEL SNAPSHOT; BEGIN TRAN; SELECT id FROM t");
                assertThat(write).isNotDone();
                ResultSet row = reader.prepareStatement(
                                "SELECT CHANGE_TRACKING_CURRENT_VERSION(), COUNT(*) FROM CHANGETABLE(CHANGES t, 0) AS c")
                        .executeQuery();

                assertThat(write).isCompleted();
                assertThat(row.next()).isTrue();
                assertThat(List.of(row.getLong(1), row.getLong(2))).containsExactly(version, 0L);
            }
        }
    }

    private static String value(Emulator emulator, String query) throws SQLException {
        try (Connection connection = DriverManager.getConnection(emulator.jdbcUrl());
                ResultSet row = connection.createStatement().executeQuery(query)) {
            assertThat(row.next()).isTrue();
            return row.getString(1);
        }
    }

    @Test
    void recordsEachDistinctStatementOfMatchingApplications(@TempDir Path folder) throws Exception {
        try (Emulator emulator = Emulator.recording("watched", folder);
                Connection watched = DriverManager.getConnection(emulator.jdbcUrl() + ";applicationName=watched-1");
                Connection other = DriverManager.getConnection(emulator.jdbcUrl())) {
            other.createStatement().execute("SELECT 1");
            PreparedStatement statement = watched.prepareStatement("SELECT ?");
            for (int value = 0; value < 3; value++) {
                statement.setInt(1, value);
                statement.execute();
            }
        }
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(files).singleElement().satisfies(file -> {
                assertThat(file).hasExtension("sql");
                assertThat(Files.readString(file).strip()).isEqualTo("SELECT @P0");
            });
        }
    }
}
