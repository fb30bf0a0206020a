package io.ctsync.bench.rig;

import static java.util.stream.Collectors.joining;

import io.ctsync.testkit.TestDatabase;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** The benchmark's table. Its time is a bigint, since Debezium's fastest mode fails on timestamps. */
public final class Orders {
    public static final String TABLE = "dbo.orders";
    public static final List<String> COLUMNS =
            List.of("id", "customer", "status", "name", "note", "quantity", "price", "weight", "paid", "placed");

    private static final int BATCH = 1000;

    private Orders() {}

    public static String columns(String prefix) {
        return COLUMNS.stream().map(column -> prefix + column).collect(joining(", "));
    }

    /** Tracking starts after the rows are in, so that a copy finds no history. */
    public static void load(TestDatabase source, List<String> tables, int rows) {
        source.enableChangeTracking();
        source.execute(
                "CREATE TABLE dbo.numbers (n int NOT NULL PRIMARY KEY)",
                "INSERT dbo.numbers VALUES "
                        + IntStream.rangeClosed(1, BATCH)
                                .mapToObj(n -> "(" + n + ")")
                                .collect(joining(", ")));
        List<String> statements = new ArrayList<>();
        for (String table : tables) {
            statements.add("CREATE TABLE " + table + " (id bigint NOT NULL PRIMARY KEY, customer int NOT NULL,"
                    + " status varchar(12) NOT NULL, name nvarchar(60) NOT NULL, note nvarchar(200) NULL,"
                    + " quantity int NOT NULL, price decimal(12,2) NOT NULL, weight float NOT NULL,"
                    + " paid bit NOT NULL, placed bigint NOT NULL)");
            for (int done = 0; done < rows; done += BATCH) {
                statements.add(insert(table, done, Math.min(BATCH, rows - done)));
            }
            statements.add("ALTER TABLE " + table + " ENABLE CHANGE_TRACKING");
        }
        source.execute(statements.toArray(String[]::new));
    }

    /** As many changes as rows. Each transaction has 50% updates, 10% deletes and 40% inserts. */
    public static void change(TestDatabase source, int rows) {
        List<String> transactions = new ArrayList<>();
        for (int done = 0; done < rows; done += BATCH) {
            int size = Math.min(BATCH, rows - done);
            String range = " WHERE id > " + done + " AND id <= " + (done + size);
            transactions.add("BEGIN TRANSACTION; UPDATE " + TABLE + " SET status = 'shipped', quantity = quantity + 1"
                    + range + " AND id % 2 = 0; DELETE " + TABLE + range + " AND id % 10 = 1; "
                    + insert(TABLE, rows + done, size * 4 / 10) + "; COMMIT");
        }
        source.execute(transactions.toArray(String[]::new));
    }

    /** Adds the rows whose ids follow the given one. */
    public static String insert(String table, int after, int count) {
        return "INSERT " + table + " (" + columns("") + ") SELECT id, id % 9973, 'open',"
                + " N'Customer number ' + CAST(id % 9973 AS nvarchar(20)),"
                + " CASE WHEN id % 3 = 0 THEN NULL ELSE N'Leave it at the door, order ' + CAST(id AS nvarchar(20)) END,"
                + " id % 17, (id % 100000) * 0.01, (id % 400) * 0.25, id % 2, CAST(id AS bigint) * 1000 + 1700000000000"
                + " FROM (SELECT n + " + after + " AS id FROM dbo.numbers WHERE n <= " + count + ") AS ids";
    }

    /** For the peers: the columns and the key that our sink gives it. */
    public static void createInPostgres(TestDatabase destination) {
        destination.execute(
                "CREATE SCHEMA dbo",
                "CREATE TABLE " + TABLE + " (id bigint PRIMARY KEY, customer integer NOT NULL,"
                        + " status varchar(12) NOT NULL, name varchar(60) NOT NULL, note varchar(200),"
                        + " quantity integer NOT NULL, price numeric(12,2) NOT NULL, weight double precision NOT NULL,"
                        + " paid boolean NOT NULL, placed bigint NOT NULL)");
    }

    public static List<@Nullable Object> row(ResultSet rows, int firstColumn) throws SQLException {
        List<@Nullable Object> row = new ArrayList<>(COLUMNS.size());
        for (int i = 0; i < COLUMNS.size(); i++) {
            row.add(rows.getObject(firstColumn + i));
        }
        return row;
    }

    /** Whether a record's value is a change of a row, rather than a tombstone or a control record. */
    public static boolean isChange(@Nullable Object value) {
        return value instanceof Struct struct && struct.schema().field("op") != null;
    }

    /** The row after a change, or just the key of a deleted one. */
    public static List<@Nullable Object> row(Struct change) {
        Struct after = change.getStruct("after");
        if (after == null) {
            return Collections.singletonList(change.getStruct("before").get("id"));
        }
        List<@Nullable Object> row = new ArrayList<>(COLUMNS.size());
        for (Field field : after.schema().fields()) {
            row.add(after.get(field));
        }
        return row;
    }
}
