package io.ctsync.e2e.demo;

import static org.awaitility.Awaitility.await;

import io.ctsync.testkit.TestDatabase;
import io.ctsync.testkit.stack.Stack;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionTimeoutException;

/** The demo's steps, from registering the connectors to the verdict. */
final class Scenario {
    private static final Duration STEP_TIMEOUT = Duration.ofSeconds(90);
    private static final Duration WRITE_PAUSE = Duration.ofMillis(20);
    private static final int CHANGES_PER_STEP = 500;
    private static final int MOST_DIFFERENCES_SHOWN = 10;
    private static final int LOG_ROWS_SHOWN = 12;

    private final Console console;
    private final Stack stack;
    private final Layout layout;
    private final TestDatabase source;
    private final List<Mirror> mirrors;
    private final Workload workload;
    private final List<String> connectors = new ArrayList<>();

    Scenario(
            Console console, Stack stack, Layout layout, TestDatabase source, List<Mirror> mirrors, Workload workload) {
        this.console = console;
        this.stack = stack;
        this.layout = layout;
        this.source = source;
        this.mirrors = mirrors;
        this.workload = workload;
    }

    /** Whether every mirror ended equal to the source, and its sync log agrees. */
    boolean run() throws InterruptedException, SQLException {
        console.step("Writing random inserts, updates and deletes at the source");
        workload.start(WRITE_PAUSE);
        register(layout.exampleFile(), source, layout.overrides());
        mirrors.forEach(mirror -> register(mirror.exampleFile(), mirror.database(), Map.of()));
        connectors.forEach(stack.connect()::awaitRunning);
        if (!watchUntil(this::everyTableHasRows)) {
            throw new IllegalStateException("Some table got no rows in " + STEP_TIMEOUT.toSeconds() + " seconds");
        }
        watchMoreChanges();

        console.step("Killing the Connect worker with SIGKILL; the writes go on");
        stack.killWorker();
        console.step("Starting the worker again");
        stack.startWorker();
        console.step("The worker is back");
        watchMoreChanges();

        workload.close();
        console.step("Writes stopped after " + workload.changes() + " changes; comparing every row until they agree");
        boolean converged = watchUntil(() -> mirrors.stream()
                .allMatch(mirror -> mirror.differencesFrom(source).isEmpty()));
        // A mirror that is stuck would only use up a second timeout.
        boolean verified = layout == Layout.TABLE || (converged && awaitVerification());
        boolean noMismatch = reportLogs();
        boolean equal = reportRows();
        return equal && verified && noMismatch;
    }

    private boolean awaitVerification() {
        long version = workload.version();
        console.step("Waiting for each sink to verify every table at version " + version + ", that of the last write");
        boolean verified = watchUntil(() ->
                mirrors.stream().allMatch(mirror -> mirror.log().tablesVerifiedSince(version) >= DemoTable.ALL.size()));
        if (!verified) {
            console.step("Some table was not verified in " + STEP_TIMEOUT.toSeconds() + " seconds");
        }
        return verified;
    }

    private void register(String file, TestDatabase database, Map<String, String> overrides) {
        ExampleConfig example = ExampleConfig.read(file);
        console.step("POST /connectors with config-examples/" + file + ", for the " + database);
        overrides.forEach((key, value) -> console.step("  with " + key + "=" + value));
        Map<String, String> config =
                example.connectingTo(database.jdbcUrl(), stack.endpoints().registry());
        config.putAll(overrides);
        stack.connect().create(example.name(), config);
        connectors.add(example.name());
    }

    private boolean everyTableHasRows() {
        return mirrors.stream().allMatch(mirror -> DemoTable.ALL.stream().allMatch(table -> mirror.count(table) > 0));
    }

    private void watchMoreChanges() {
        int target = workload.changes() + CHANGES_PER_STEP;
        // A distant server may not get that far in time, and the verdict does not depend on it.
        watchUntil(() -> workload.changes() >= target);
    }

    /** Shows the progress each second; false if the time runs out first. */
    private boolean watchUntil(Callable<Boolean> condition) {
        try {
            await().atMost(STEP_TIMEOUT)
                    .pollInterval(Duration.ofSeconds(1))
                    .pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .until(() -> {
                        failIfAConnectorHas();
                        showProgress();
                        return condition.call();
                    });
            return true;
        } catch (ConditionTimeoutException e) {
            return false;
        }
    }

    private void failIfAConnectorHas() {
        for (String connector : connectors) {
            stack.connect().status(connector).failure().ifPresent(trace -> {
                throw new IllegalStateException(connector + " failed: " + trace);
            });
        }
    }

    private void showProgress() {
        StringBuilder line = new StringBuilder("  " + workload.changes() + " changes; rows: source " + sourceRows());
        for (Mirror mirror : mirrors) {
            line.append(", " + mirror.label() + " mirror "
                    + DemoTable.ALL.stream().mapToLong(mirror::count).sum());
        }
        console.step(line.toString());
    }

    private long sourceRows() {
        return TableReader.count(source);
    }

    private boolean reportLogs() {
        boolean noMismatch = true;
        for (Mirror mirror : mirrors) {
            console.step(mirror.label() + " mirror: the end of " + SyncLog.TABLE);
            mirror.log().tail(LOG_ROWS_SHOWN).forEach(line -> console.step("  " + line));
            List<String> mismatches = mirror.log().mismatches();
            noMismatch &= mismatches.isEmpty();
            mismatches.stream().limit(MOST_DIFFERENCES_SHOWN).forEach(line -> console.step("  MISMATCH in " + line));
        }
        return noMismatch;
    }

    private boolean reportRows() {
        boolean equal = true;
        for (Mirror mirror : mirrors) {
            List<String> differences = mirror.differencesFrom(source);
            equal &= differences.isEmpty();
            console.step(mirror.label() + " mirror: "
                    + (differences.isEmpty()
                            ? "all " + sourceRows() + " rows of " + DemoTable.ALL.size() + " tables equal the source"
                            : differences.size() + " differences"));
            differences.stream().limit(MOST_DIFFERENCES_SHOWN).forEach(difference -> console.step("  " + difference));
        }
        return equal;
    }
}
