package io.ctsync.e2e.simulation;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Source;
import io.ctsync.e2e.harness.SteppedClock;
import io.ctsync.testkit.UncheckedSqlException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;

/** Does to a pipeline what people do. */
final class Operator {
    enum Fault {
        DROP_TABLE,
        EMPTY_TABLE,
        EDIT_ROWS,
        DROP_COLUMN,
        CHANGE_MAPPING,
        CHANGE_KEY,
        EXPIRE_RECORDS,
        EXPIRE_TOMBSTONES,
        REMAKE_TOPICS,
        ADD_PARTITIONS,
        CLONE_SOURCE,
        REVOKE_RIGHTS,
        REFUSE_ROWS
    }

    private static final Duration TOMBSTONE_LIFE = Duration.ofDays(1);

    /** No foreign key refers to them, so a careless statement succeeds. */
    private static final List<String> LEAVES = List.of("child", "word");

    private static final List<String> SCHEMAS = List.of("dbo", "s1", "s2");

    private final Pipeline p;
    private final Layout layout;
    private final Random random;
    private final BiConsumer<String, String> sinkOption;
    private final String login;
    private final List<Runnable> remedies = new ArrayList<>();
    private String schema = "dbo";
    private int changes;
    private int partitions = 3;
    private boolean hasDroppedColumn;
    private boolean hasWideKey;
    private boolean hasChangedKey;

    Operator(Pipeline p, Layout layout, Random random, BiConsumer<String, String> sinkOption) {
        this.p = p;
        this.layout = layout;
        this.random = random;
        this.sinkOption = sinkOption;
        login = "u_" + p.from.name();
        p.from.execute(
                "CREATE LOGIN " + login + " WITH PASSWORD = 'Corr3ct-Horse'",
                "CREATE USER " + login + " FOR LOGIN " + login);
        Shop.TABLES.forEach(this::grant);
        p.source.with("connection.url", p.from.url(login, "Corr3ct-Horse"));
        p.topics.keepTombstones(TOMBSTONE_LIFE);
    }

    /** Where the sink's tables should be. */
    String schema() {
        return schema;
    }

    /** Returns whether there was anything to do it to. */
    boolean cause(Fault fault) {
        String name = LEAVES.get(random.nextInt(LEAVES.size()));
        String table = schema + "." + name;
        String topic =
                random.nextBoolean() || layout == Layout.PUBLICATION ? "" : random.nextBoolean() ? name : "control";
        switch (fault) {
            case DROP_TABLE -> {
                return atDestination("DROP TABLE " + table);
            }
            case EMPTY_TABLE -> {
                return atDestination("TRUNCATE TABLE " + table);
            }
            case EDIT_ROWS -> {
                return atDestination("UPDATE " + table + " SET rev = -rev");
            }
            case DROP_COLUMN -> {
                hasDroppedColumn = true;
                return !hasWideKey && atDestination("ALTER TABLE " + schema + ".word DROP COLUMN rev");
            }
            case CHANGE_MAPPING -> {
                schema = SCHEMAS.get((SCHEMAS.indexOf(schema) + random.nextInt(1, SCHEMAS.size())) % SCHEMAS.size());
                sinkOption.accept("schema.mapping", "dbo:" + schema);
            }
            case CHANGE_KEY -> {
                return changeKey();
            }
            case EXPIRE_RECORDS -> p.topics.expire(each -> each.endsWith(topic));
            case EXPIRE_TOMBSTONES -> {
                p.topics.pass(TOMBSTONE_LIFE.multipliedBy(2));
                p.topics.compact();
            }
            case REMAKE_TOPICS -> p.topics.recreate(each -> each.endsWith(topic));
            case ADD_PARTITIONS -> {
                partitions += partitions < 6 ? 1 : 0;
                p.topics.partitions(partitions);
                return layout == Layout.TABLE;
            }
            case CLONE_SOURCE -> {
                return cloneSource();
            }
            case REVOKE_RIGHTS -> {
                p.from.execute("REVOKE SELECT ON dbo." + name + " FROM " + login);
                remedies.add(() -> grant(name));
            }
            case REFUSE_ROWS -> {
                String constraint = "refusing" + ++changes;
                remedies.add(() -> atDestination("ALTER TABLE " + table + " DROP CONSTRAINT " + constraint));
                String check = "CONSTRAINT " + constraint + " CHECK (rev % 3 <> 0)";
                return atDestination("ALTER TABLE " + table
                        + Destination.of(p.to).pick(" WITH NOCHECK ADD " + check, " ADD " + check + " NOT VALID"));
            }
        }
        return true;
    }

    /** Takes away the causes that last. It mends nothing that they did. */
    void relent() {
        remedies.forEach(Runnable::run);
        remedies.clear();
        hasDroppedColumn = false;
    }

    void dropLogin() {
        p.from.execute("DROP LOGIN " + login);
    }

    private boolean changeKey() {
        if (hasDroppedColumn) {
            // A key column that the destination has lost takes a person, and the sink says so.
            return false;
        }
        hasWideKey = !hasWideKey;
        hasChangedKey = true;
        String old = p.from.query(
                        "SELECT name FROM sys.indexes WHERE is_primary_key = 1 AND object_id = OBJECT_ID('word')")
                .get(0)
                .get(0)
                .toString();
        p.from.execute(
                "ALTER TABLE word DISABLE CHANGE_TRACKING",
                "ALTER TABLE word DROP CONSTRAINT [" + old + "]",
                "ALTER TABLE word ADD PRIMARY KEY " + (hasWideKey ? "(id, rev)" : "(id)"),
                "ALTER TABLE word ENABLE CHANGE_TRACKING");
        return true;
    }

    private boolean cloneSource() {
        if (hasChangedKey) {
            // The registry refuses the key schema of a source that knows nothing of the earlier keys.
            return false;
        }
        SteppedClock.Group clocks = new SteppedClock.Group();
        try (Source second = new Source(p.from, p.topics)
                .with("topic.layout", layout == Layout.TABLE ? "table" : "publication")
                .with("verification.interval.ms", 0)
                .clockedBy(clocks)
                .start()) {
            for (int cycles = random.nextInt(1, 6); cycles > 0; cycles--) {
                clocks.stepAll();
                second.poll();
            }
        }
        return true;
    }

    private void grant(String table) {
        p.from.execute("GRANT SELECT, VIEW CHANGE TRACKING ON dbo." + table + " TO " + login);
    }

    /** False if the table or the column isn't there just now. */
    private boolean atDestination(String statement) {
        try {
            p.to.execute(statement);
            return true;
        } catch (UncheckedSqlException e) {
            return false;
        }
    }
}
