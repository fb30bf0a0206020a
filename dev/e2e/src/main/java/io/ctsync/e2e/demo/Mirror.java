package io.ctsync.e2e.demo;

import io.ctsync.testkit.JdbcUrl;
import io.ctsync.testkit.TestDatabase;
import io.ctsync.testkit.UncheckedSqlException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A destination database. Until the sink has created its tables, reading them fails. */
public record Mirror(TestDatabase database) {
    public boolean isPostgres() {
        return database.jdbcUrl().isPostgres();
    }

    public String label() {
        return isPostgres() ? "PostgreSQL" : "SQL Server";
    }

    String exampleFile() {
        return isPostgres() ? "sink-postgres.json" : "sink-sqlserver.json";
    }

    /** The example's settings, for the way by which the sink reaches this database. */
    public Map<String, String> sinkConfig(JdbcUrl url, String registry) {
        return ExampleConfig.read(exampleFile()).connectingTo(url, registry);
    }

    public SyncLog log() {
        return new SyncLog(database);
    }

    /** Zero while the table cannot be read. */
    long count(DemoTable table) {
        try {
            return TableReader.count(database, table);
        } catch (UncheckedSqlException notCreatedYet) {
            return 0;
        }
    }

    public List<String> differencesFrom(TestDatabase source) {
        List<String> differences = new ArrayList<>();
        for (DemoTable table : DemoTable.ALL) {
            List<List<Object>> expected = TableReader.rows(source, table);
            try {
                differences.addAll(
                        Comparison.differences(table, expected, TableReader.rows(database, table), isPostgres()));
            } catch (UncheckedSqlException e) {
                differences.add(table.name() + " cannot be read: " + e.getMessage());
            }
        }
        return differences;
    }
}
