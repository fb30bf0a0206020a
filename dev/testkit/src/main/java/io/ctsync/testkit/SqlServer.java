package io.ctsync.testkit;

import static org.awaitility.Awaitility.await;

import io.ctsync.testkit.containers.Containers;
import io.ctsync.testkit.containers.SqlServerInDocker;
import io.ctsync.testkit.emulator.Emulator;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/** The SQL Server of the tests: the emulator, the server that {@code -Dsqlserver.url} names, or a container. */
public final class SqlServer implements AutoCloseable {
    private static final String PRODUCT_APPLICATIONS = "ctsync";
    /** The cleanup task wakes this often. */
    private static final Duration CLEANUP_INTERVAL = Duration.ofMinutes(30);

    private static @Nullable SqlServer shared;

    private final JdbcUrl url;
    private final @Nullable Emulator emulator;

    private SqlServer(String url, @Nullable Emulator emulator) {
        this.url = JdbcUrl.parse(url);
        this.emulator = emulator;
    }

    /** One per JVM. The emulator writes the product's statements to target/tsql/ for Microsoft's parser to check. */
    public static synchronized SqlServer shared() {
        if (shared == null) {
            shared = configuredOr(() ->
                    Emulator.recording(PRODUCT_APPLICATIONS, Project.root().resolve("target/tsql")));
        }
        return shared;
    }

    /** An emulator of the caller's own that records nothing. */
    public static SqlServer start() {
        return configuredOr(Emulator::start);
    }

    private static SqlServer configuredOr(Supplier<Emulator> starter) {
        String configured = System.getProperty("sqlserver.url", "");
        if (!configured.isBlank()) {
            return new SqlServer(configured, null);
        }
        if (Containers.enabled()) {
            return new SqlServer(SqlServerInDocker.url(), null);
        }
        Emulator emulator = starter.get();
        return new SqlServer(emulator.jdbcUrl(), emulator);
    }

    /** With the administrator's credentials. */
    public String url() {
        return url.text();
    }

    public boolean emulated() {
        return emulator != null;
    }

    /** Empty for a real server, which can't be steered. */
    public Optional<Emulator> emulator() {
        return Optional.ofNullable(emulator);
    }

    public TestDatabase createDatabase() {
        return TestDatabase.create(url, "");
    }

    public TestDatabase createDatabase(String collation) {
        return TestDatabase.create(url, "COLLATE " + collation);
    }

    /**
     * Lets the cleanup remove the database's changes so far. On the emulator its other databases lose theirs
     * too. A real server cannot be hurried, and takes up to an hour; {@code -DskipRetentionTests} skips the
     * calling test instead.
     */
    public void expireHistory(TestDatabase database) {
        if (Boolean.getBoolean("skipRetentionTests")) {
            // .ci/retention-tests finds the tests by this message.
            throw new TestAbortedException("It waits for Change Tracking's cleanup");
        }
        Duration retention = retention(database);
        if (emulator != null) {
            emulator.cleanUp(retention.plus(CLEANUP_INTERVAL.multipliedBy(2)));
            return;
        }
        Object version = database.query("SELECT CHANGE_TRACKING_CURRENT_VERSION()")
                .get(0)
                .get(0);
        setRetention(database, Duration.ofMinutes(1));
        await("the cleanup of " + database)
                .atMost(CLEANUP_INTERVAL.multipliedBy(3))
                .pollInterval(Duration.ofSeconds(10))
                .until(() -> {
                    // The cleanup sees only commits that a checkpoint has written to the commit table.
                    database.execute("CHECKPOINT");
                    return database.query(
                                    "SELECT 1 FROM sys.change_tracking_tables WHERE min_valid_version < ?", version)
                            .isEmpty();
                });
        setRetention(database, retention);
    }

    private static Duration retention(TestDatabase database) {
        List<List<Object>> rows = database.query("SELECT retention_period, retention_period_units"
                + " FROM sys.change_tracking_databases WHERE database_id = DB_ID()");
        if (rows.isEmpty()) {
            throw new IllegalStateException("Change Tracking is off in " + database);
        }
        long period = ((Number) rows.get(0).get(0)).longValue();
        return switch (((Number) rows.get(0).get(1)).intValue()) {
            case 1 -> Duration.ofMinutes(period);
            case 2 -> Duration.ofHours(period);
            default -> Duration.ofDays(period);
        };
    }

    private static void setRetention(TestDatabase database, Duration retention) {
        database.execute("ALTER DATABASE " + database.name() + " SET CHANGE_TRACKING (CHANGE_RETENTION = "
                + retention.toMinutes() + " MINUTES, AUTO_CLEANUP = ON)");
    }

    /** Stops an emulator from {@link #start}; the shared one lasts as long as the JVM. */
    @Override
    public void close() {
        if (emulator != null && this != shared) {
            emulator.close();
        }
    }
}
