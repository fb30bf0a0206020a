package io.ctsync.testkit.emulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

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
