package io.ctsync.e2e.soak;

import io.ctsync.e2e.demo.Console;
import io.ctsync.testkit.stack.ConnectorStatus;
import io.ctsync.testkit.stack.Service;
import io.ctsync.testkit.stack.TaskFailure;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Does an operator's job: restarts the tasks that Connect itself failed, and no others. */
final class Supervisor {
    /** A status goes through a topic, so it still says FAILED for a moment after a restart. */
    private static final Duration STATUS_DELAY = Duration.ofSeconds(10);

    private final Console console;
    private final Rig rig;
    private final Tally tally;
    private final Map<String, Instant> lastRestarts = new HashMap<>();

    Supervisor(Console console, Rig rig, Tally tally) {
        this.console = console;
        this.rig = rig;
        this.tally = tally;
    }

    /** Whether no task is known to have failed. Throws for a failure that isn't Kafka's own. */
    boolean tend() {
        rig.requireRunning();
        boolean healthy = true;
        for (String connector : rig.connectors.keySet()) {
            healthy &= tend(connector);
        }
        return healthy;
    }

    private boolean tend(String connector) {
        ConnectorStatus status;
        try {
            status = rig.stack.connect().status(connector);
        } catch (IllegalStateException | UncheckedIOException e) {
            console.step("  no status yet: " + e.getMessage());
            return false;
        }
        List<TaskFailure> failures =
                status.failures().stream().map(TaskFailure::new).toList();
        for (TaskFailure failure : failures) {
            if (!failure.isKafkasOwn()) {
                throw new IllegalStateException(connector + " failed: " + failure.trace());
            }
        }
        Instant due = lastRestarts.getOrDefault(connector, Instant.EPOCH).plus(STATUS_DELAY);
        if (!failures.isEmpty() && Instant.now().isAfter(due)) {
            restart(connector, failures);
        }
        return failures.isEmpty();
    }

    private void restart(String connector, List<TaskFailure> failures) {
        try {
            rig.stack.connect().restartFailed(connector);
            for (TaskFailure failure : failures) {
                console.step("  restarted a task of " + connector + " after " + failure.cause());
                tally.restarted(failure);
            }
        } catch (IllegalStateException | UncheckedIOException e) {
            console.step("  no restart yet: " + e.getMessage());
        }
        lastRestarts.put(connector, Instant.now());
    }

    /** A rebalance or a kill can wipe a failure from the status, but not from the log. */
    void readLogs() {
        for (Service worker : rig.stack.workers()) {
            for (TaskFailure failure : TaskFailure.loggedIn(worker.log())) {
                tally.logged(failure);
                // The registry refuses a clone that knows nothing of an earlier key. Any other source would stay
                // failed.
                if (!failure.isKafkasOwn()
                        && !failure.trace().contains("without the offsets of the one that changed this key")) {
                    tally.problem("A task failed in " + worker.log() + " with " + failure.cause());
                }
            }
        }
    }

    /** For a run that is stuck. */
    void showStates() {
        for (String connector : rig.connectors.keySet()) {
            ConnectorStatus status = rig.stack.connect().status(connector);
            console.step("  " + connector + " is " + status.connector().name() + ", with tasks "
                    + status.tasks().stream().map(ConnectorStatus.State::name).toList());
        }
    }
}
