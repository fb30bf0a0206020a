package io.ctsync.e2e.worker;

import com.microsoft.sqlserver.jdbc.ISQLServerConnection;
import io.ctsync.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;

/** Reads a replica of the {@link Bank} in snapshots, and notes whatever the source can never have shown. */
final class Auditor {
    private static final int DDL_SINCE_SNAPSHOT = 3961;

    private final TestDatabase replica;
    private final List<String> findings = new CopyOnWriteArrayList<>();
    private final NavigableSet<Long> transfersSeen = new ConcurrentSkipListSet<>();

    Auditor(TestDatabase replica) {
        this.replica = replica;
    }

    Repeater start() throws SQLException {
        return new Repeater(
                replica,
                replica.jdbcUrl().isPostgres()
                        ? Connection.TRANSACTION_REPEATABLE_READ
                        : ISQLServerConnection.TRANSACTION_SNAPSHOT,
                this::auditUnlessRedefined);
    }

    /** What was wrong in the first inconsistent read. */
    List<String> findings() {
        return List.copyOf(findings);
    }

    /** How many different states it has read that had more transfers than this. */
    int statesBeyond(long transfers) {
        return transfersSeen.tailSet(transfers, false).size();
    }

    private void auditUnlessRedefined(Connection connection) throws SQLException {
        if (!findings.isEmpty()) {
            return;
        }
        try (Statement statement = connection.createStatement()) {
            audit(statement);
        } catch (SQLException e) {
            if (e.getErrorCode() != DDL_SINCE_SNAPSHOT) {
                throw e;
            }
            connection.rollback();
        }
    }

    private void audit(Statement statement) throws SQLException {
        long total = number(statement, "SELECT SUM(balance) FROM dbo.account");
        Map<Long, Long> moved = pairs(statement, "SELECT id, balance - opening FROM dbo.account");
        Map<Long, Long> booked = pairs(statement, "SELECT account_id, SUM(amount) FROM dbo.ledger GROUP BY account_id");
        long transfers = number(statement, "SELECT COUNT(*) FROM dbo.transfer");
        long entries = number(statement, "SELECT COUNT(*) FROM dbo.ledger");
        long orphans = number(statement, """
                SELECT COUNT(*) FROM dbo.ledger AS l
                WHERE NOT EXISTS (SELECT 1 FROM dbo.transfer AS t WHERE t.id = l.transfer_id)
                    OR NOT EXISTS (SELECT 1 FROM dbo.account AS a WHERE a.id = l.account_id)
                """);

        expect("the total", total, Bank.TOTAL);
        expect("the number of orphans", orphans, 0);
        expect("the number of ledger rows", entries, 2 * transfers);
        moved.forEach((account, change) ->
                expect("the change in account " + account, change, booked.getOrDefault(account, 0L)));
        transfersSeen.add(transfers);
    }

    private void expect(String what, long actual, long expected) {
        if (actual != expected) {
            findings.add("In the " + replica + ", " + what + " is " + actual + " instead of " + expected);
        }
    }

    private static long number(Statement statement, String query) throws SQLException {
        try (ResultSet rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getLong(1);
        }
    }

    private static Map<Long, Long> pairs(Statement statement, String query) throws SQLException {
        Map<Long, Long> pairs = new HashMap<>();
        try (ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                pairs.put(rows.getLong(1), rows.getLong(2));
            }
        }
        return pairs;
    }
}
