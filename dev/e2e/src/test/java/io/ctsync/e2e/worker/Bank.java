package io.ctsync.e2e.worker;

import io.ctsync.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** A source whose every transaction spans three tables and keeps the total of the balances. */
final class Bank {
    static final List<String> TABLES = List.of("account", "transfer", "ledger");
    static final List<String> FOREIGN_KEYS = List.of("ledger|account", "ledger|transfer");

    private static final int ACCOUNTS = 20;
    private static final int OPENING_BALANCE = 1000;
    static final long TOTAL = ACCOUNTS * OPENING_BALANCE;

    private final AtomicInteger transfers = new AtomicInteger();

    Bank(TestDatabase source) throws SQLException {
        source.execute(
                "CREATE TABLE account (id int PRIMARY KEY, opening int NOT NULL, balance int NOT NULL)",
                "CREATE TABLE transfer (id int PRIMARY KEY, amount int NOT NULL)",
                """
                CREATE TABLE ledger (transfer_id int REFERENCES transfer, account_id int REFERENCES account,
                    amount int NOT NULL, PRIMARY KEY (transfer_id, account_id))
                """);
        TABLES.forEach(table -> source.execute("ALTER TABLE " + table + " ENABLE CHANGE_TRACKING"));
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            for (int id = 0; id < ACCOUNTS; id++) {
                statement.executeUpdate(open(id, OPENING_BALANCE));
            }
            // So that every table has something to copy.
            transfer(connection);
        }
    }

    /** How many have been started. */
    int transfers() {
        return transfers.get();
    }

    /** Now and then the money goes to a new account, so that a parent and its child are born together. */
    void transfer(Connection connection) throws SQLException {
        Random random = ThreadLocalRandom.current();
        int id = transfers.incrementAndGet();
        boolean opens = id % 10 == 0;
        // Writers lock the lower account first, and so never deadlock.
        int lower = random.nextInt(ACCOUNTS - 1);
        int higher = opens ? ACCOUNTS + id : random.nextInt(lower + 1, ACCOUNTS);
        int amount = random.nextInt(1, 100) * (random.nextBoolean() ? 1 : -1);
        try (Statement statement = connection.createStatement()) {
            if (opens) {
                statement.executeUpdate(open(higher, 0));
            }
            statement.executeUpdate(credit(lower, -amount));
            statement.executeUpdate(credit(higher, amount));
            statement.executeUpdate("INSERT transfer VALUES (%s, %s)".formatted(id, amount));
            statement.executeUpdate("INSERT ledger VALUES (%s, %s, %s), (%s, %s, %s)"
                    .formatted(id, lower, -amount, id, higher, amount));
        }
    }

    private static String open(int account, int balance) {
        return "INSERT account VALUES (%s, %s, %s)".formatted(account, balance, balance);
    }

    private static String credit(int account, int amount) {
        return "UPDATE account SET balance = balance + %s WHERE id = %s".formatted(amount, account);
    }
}
