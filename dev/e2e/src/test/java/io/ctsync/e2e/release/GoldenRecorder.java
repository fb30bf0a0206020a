package io.ctsync.e2e.release;

import io.ctsync.e2e.harness.Layout;
import io.ctsync.testkit.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Locale;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Pins a release's formats: {@code -Dtest=GoldenRecorder -Dgolden.record=2} writes the folder golden/v2. */
@EnabledIfSystemProperty(named = "golden.record", matches = "\\d+")
class GoldenRecorder {
    private static final Predicate<String> EVERY_TOPIC = topic -> true;
    private static final Predicate<String> NO_TOPIC = topic -> false;

    private static final String SHOP_LATER = """
            INSERT dbo.tags VALUES ('down', N'written during the upgrade');
            GO
            %s
            GO
            INSERT dbo.customers VALUES (9, N'ivy@example.com', N'ivy', N'secret');
            INSERT dbo.orders VALUES (9, 1, 9, 109, 9.99, '2024-09-09T09:09:09.009', 1);
            UPDATE dbo.orders SET total = total + 1 WHERE id = 1;
            DELETE dbo.orders WHERE id = 2;
            UPDATE dbo.tags SET code = 'AB' WHERE code = 'ab';
            GO
            EXEC sp_rename 'dbo.tags.label', 'caption', 'COLUMN';
            GO
            INSERT dbo.tags VALUES ('new', N'written after a rename');
            """;

    @Test
    void tableLayout() throws IOException {
        try (Recording r = record("table", SHOP_LATER.formatted("DELETE dbo.tags WHERE code = 'ef';"))) {
            createShop(r);
            runShop(r);
            r.save("steady", EVERY_TOPIC);

            stopWithinTransaction(r);
            r.save("mid-transaction", NO_TOPIC);

            r.start();
            r.mirror();
            loseOrderAndMarkForCopy(r);
            r.save("marked-for-copy", EVERY_TOPIC);

            stopWithinCopy(r);
            r.save("copying", EVERY_TOPIC);

            r.start();
            r.sendUntil("orders", offset -> offset.get("copy").equals("CLOSING"));
            r.save("closing", NO_TOPIC);

            r.start();
            r.catchUp();
            r.save("sweep-due", topic -> topic.endsWith(".control"));

            filterOrders(r);
            stopWithinCopy(r);
            r.save("refiltering", EVERY_TOPIC);
        }
    }

    @Test
    void publicationLayout() throws IOException {
        try (Recording r = record("publication", SHOP_LATER.formatted("EXEC dbo.reprice 5;"))) {
            r.settings.source().put("topic.layout", "publication");
            createShop(r);
            enableCalls(r);
            runShop(r);
            r.save("steady", EVERY_TOPIC);

            stopWithinTransaction(r);
            r.save("mid-transaction", EVERY_TOPIC);

            r.start();
            r.mirror();
            r.atSource("EXEC dbo.reprice 10, 1;");
            r.catchUp();
            r.save("call-due", NO_TOPIC);

            r.atSource("EXEC dbo.reprice 20;");
            loseOrderAndMarkForCopy(r);
            r.save("marked-for-copy", EVERY_TOPIC);

            stopWithinCopy(r);
            r.save("copying", EVERY_TOPIC);

            r.start();
            r.mirror();
            r.replication.source.stop();
            filterOrders(r);
            stopWithinCopy(r);
            r.save("refiltering", EVERY_TOPIC);
        }
    }

    /** These tables are not plain mirrors: one is shared, one is the user's, and one gets unwrapped rows. */
    @ParameterizedTest
    @EnumSource
    void otherTables(Layout layout) throws IOException {
        String name = layout.name().toLowerCase(Locale.ROOT);
        String later = """
                INSERT dbo.north VALUES (3, N'Tromsø');
                GO
                DELETE dbo.south WHERE id = 11;
                UPDATE dbo.north SET city = N'Bodø' WHERE id = 1;
                UPDATE dbo.stock SET units = 0 WHERE id = 1;
                DELETE dbo.stock WHERE id = 2;
                INSERT dbo.notes VALUES (4, N'four');
                DELETE dbo.notes WHERE id = 1;
                """;
        try (Recording r = record(name + "-other-tables", later)) {
            r.settings.source().put("topic.layout", name);
            r.track("north", "id int PRIMARY KEY, city nvarchar(20)", "(1, N'Oslo'), (2, N'Umeå')");
            r.track("south", "id int PRIMARY KEY, city nvarchar(20)", "(11, N'Rome'), (12, N'Faro')");
            r.settings.sink().put("table.mapping", "dbo.north:dbo.cities, dbo.south:dbo.cities");
            r.compare("north", "SELECT * FROM dbo.north", "SELECT * FROM dbo.cities WHERE id < 10");
            r.compare("south", "SELECT * FROM dbo.south", "SELECT * FROM dbo.cities WHERE id > 10");

            r.track("stock", "id int PRIMARY KEY, units int NOT NULL", "(1, 10), (2, 20)");
            String stock = "CREATE TABLE dbo.stock (id int PRIMARY KEY, units bigint NOT NULL, shelf varchar(9));"
                    + " INSERT INTO dbo.stock VALUES (1, 7, 'top'), (99, 7, 'gone')";
            r.atDestinations(stock, stock);
            r.compare(
                    "stock",
                    "SELECT id, units, CASE WHEN id = 1 THEN 'top' END FROM dbo.stock",
                    "SELECT * FROM dbo.stock");

            r.track("notes", "id int PRIMARY KEY, body nvarchar(20)", "(1, N'one'), (2, N'two')");
            if (layout == Layout.TABLE) {
                r.settings.unwrapped().add("notes");
            }
            r.start();
            r.mirror();
            r.atSource("INSERT dbo.notes VALUES (3, N'three');\nDELETE dbo.notes WHERE id = 2;");
            r.mirror();
            r.save("steady", EVERY_TOPIC);
        }
    }

    /** Only these settings give an offset a needed_version, and a generation without a copy. */
    @Test
    void readCommittedWithoutCopy() throws IOException {
        String later = "INSERT dbo.notes VALUES (3, N'three');\nGO\nDELETE dbo.notes WHERE id = 1;";
        try (Recording r = record("table-read-committed", later)) {
            r.settings.source().put("snapshot.isolation.mode", "read_committed");
            r.settings.source().put("snapshot.mode", "no_data");
            r.track("notes", "id int PRIMARY KEY, body nvarchar(20)", "");
            r.start();
            r.mirror();
            r.atSource("INSERT dbo.notes VALUES (1, N'one'), (2, N'two');");
            r.catchUp();
            r.save("steady", EVERY_TOPIC);
        }
    }

    private static Recording record(String scenario, String later) throws IOException {
        String version = "v" + System.getProperty("golden.record");
        return new Recording(new Scenario(Scenario.ROOT.resolve(version).resolve(scenario)), later);
    }

    private static void createShop(Recording r) {
        r.track(
                "customers",
                "id int PRIMARY KEY, email nvarchar(40) NOT NULL CONSTRAINT one_email UNIQUE, nick nvarchar(20),"
                        + " password nvarchar(20), fax int",
                "(1, N'ann@example.com', N'Änn', N'secret', 1), (2, N'bob@example.com', NULL, N'secret', 2)");
        r.track(
                "orders",
                "id int, line smallint, customer int NOT NULL CONSTRAINT ordered_by REFERENCES dbo.customers (id),"
                        + " receipt int NOT NULL CONSTRAINT one_receipt UNIQUE, total decimal(9,2), placed datetime2(3),"
                        + " paid bit, PRIMARY KEY (id, line)",
                "(1, 1, 1, 101, 1.50, '2024-01-01T01:02:03.456', 1), (2, 1, 2, 102, -2.25, NULL, 0),"
                        + " (3, 1, 1, 103, 3, NULL, NULL), (4, 1, 2, 104, 4, NULL, 1), (5, 1, 1, 105, 5, NULL, 0),"
                        + " (6, 1, 2, 106, 6, NULL, 1)");
        r.track("tags", "code varchar(10) PRIMARY KEY, label nvarchar(40)", "('ab', N'one'), ('cd', N'two')");
        r.atSource("CREATE UNIQUE INDEX one_nick ON dbo.customers (nick) WHERE nick IS NOT NULL;");
        r.settings.source().put("column.exclude.list", "dbo.customers.password");
        String customers = "SELECT id, email, nick FROM dbo.customers";
        r.compare("customers", customers, customers);
    }

    private static void enableCalls(Recording r) throws IOException {
        r.track(
                "products",
                "id int PRIMARY KEY, category int NOT NULL, price decimal(12,2) NOT NULL",
                "(1, 1, 10), (2, 2, 20)");
        r.atSource(Files.readString(Project.root().resolve("config-examples/source-calls.sql")));
        r.atSource(Files.readString(Project.root().resolve("config-examples/source-reprice.sql")));
        r.installProcedure("""
                CREATE PROCEDURE dbo.reprice @percent decimal(5,2), @category int = NULL AS
                UPDATE dbo.products SET price = ROUND(price * (100 + @percent) * 0.01, 2)
                WHERE @category IS NULL OR category = @category;""", """
                CREATE PROCEDURE dbo.reprice(percent numeric, category integer) LANGUAGE plpgsql AS $$ BEGIN
                UPDATE dbo.products AS p SET price = round(p.price * (100 + percent) * 0.01, 2)
                WHERE reprice.category IS NULL OR p.category = reprice.category; END $$;""");
        r.settings.source().put("calls.enabled", "true");
        r.settings.source().put("call.dbo.reprice.tables", "dbo.products");
        r.settings.sink().put("procedure.allow.list", "dbo.reprice");
    }

    private static void runShop(Recording r) {
        r.start();
        r.mirror();
        r.atSource("""
                ALTER TABLE dbo.customers DROP COLUMN fax;
                GO
                BEGIN TRANSACTION;
                INSERT dbo.customers VALUES (3, N'cy@example.com', NULL, N'secret');
                UPDATE dbo.orders SET paid = 1 WHERE id = 2;
                DELETE dbo.tags WHERE code = 'cd';
                INSERT dbo.tags VALUES ('ef', N'three');
                COMMIT;""");
        r.mirror();
    }

    private static void stopWithinTransaction(Recording r) {
        r.atSource("""
                BEGIN TRANSACTION;
                INSERT dbo.orders VALUES (0, 1, 3, 100, 0, NULL, 0);
                UPDATE dbo.orders SET total = total * 2 WHERE id IN (1, 4, 5);
                DELETE dbo.orders WHERE id = 3;
                COMMIT;""");
        r.start();
        r.sendUntil("orders", offset -> "3".equals(offset.get("change_key_1")));
    }

    /** No record tells of this delete, so only a sweep removes the row. */
    private static void loseOrderAndMarkForCopy(Recording r) {
        r.replication.source.markForCopy("orders");
        r.atSource("DELETE dbo.orders WHERE id = 6;");
    }

    /** The row that leaves the filter comes after the first chunk, so its delete is still to be sent. */
    private static void filterOrders(Recording r) {
        r.settings.source().put("row.filter.dbo.orders", "id <> 5");
        r.compare("orders", "SELECT * FROM dbo.orders WHERE id <> 5", "SELECT * FROM dbo.orders");
    }

    private static void stopWithinCopy(Recording r) {
        r.settings.source().put("incremental.snapshot.chunk.size", "2");
        r.start();
        r.sendUntil(
                "orders", offset -> "1".equals(offset.get("copy_key_1")) && r.replication.topics.endAtCheckpoints());
    }
}
