package io.ctsync.e2e.soak;

import static org.awaitility.Awaitility.await;

import io.ctsync.e2e.demo.Comparison;
import io.ctsync.e2e.demo.Console;
import io.ctsync.e2e.demo.DemoTable;
import io.ctsync.e2e.demo.TableReader;
import io.ctsync.testkit.UncheckedSqlException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.awaitility.core.ConditionTimeoutException;

/** Decides whether the mirrors have come through, by reading the databases directly. */
record Referee(Console console, Rig rig, Supervisor supervisor, Tally tally) {
    static final Duration PATIENCE = Duration.ofMinutes(4);

    private static final int MOST_DIFFERENCES_SHOWN = 10;

    /**
     * Waits under load until every mirror has a change made from now on, then holds the writes and compares every row.
     * A comparison at the end alone would miss a lost change whose row was written again later.
     *
     * @return whether all is well; the tally has the reason if not
     */
    boolean check() {
        long version = rig.workload.version() + 1;
        boolean caughtUp = awaitEach("did not catch up", rig.replicas, replica -> hasReached(replica, version));
        rig.workload.hold();
        if (caughtUp) {
            awaitEach(
                    "did not become equal",
                    rig.replicas,
                    replica -> differences(replica).isEmpty());
        }
        compare();
        noteMismatches();
        return tally.passed();
    }

    /** With the writes held: the sinks' own verdict on the last version, then one more comparison. */
    void finalCheck() {
        long version = rig.workload.version();
        awaitEach(
                "was not verified at version " + version,
                rig.replicas,
                replica -> replica.mirror().log().tablesVerifiedSince(version) >= DemoTable.ALL.size());
        compare();
        noteMismatches();
    }

    private void compare() {
        long wrong = 0;
        for (Replica replica : rig.replicas) {
            List<String> differences = differences(replica);
            wrong += Comparison.rowsIn(differences);
            differences.stream()
                    .limit(MOST_DIFFERENCES_SHOWN)
                    .forEach(difference -> console.step("  " + replica + ": " + difference));
        }
        tally.compared(TableReader.count(rig.source) * rig.replicas.size(), wrong);
    }

    private void noteMismatches() {
        for (Replica replica : rig.replicas) {
            replica.mirror().log().mismatches().forEach(line -> tally.mismatch(replica + ": " + line));
        }
    }

    private List<String> differences(Replica replica) {
        return replica.mirror().differencesFrom(rig.source);
    }

    private static boolean hasReached(Replica replica, long version) {
        try {
            return replica.mirror().log().tablesWrittenSince(version) >= DemoTable.ALL.size();
        } catch (UncheckedSqlException notCreatedYet) {
            return false;
        }
    }

    private boolean awaitEach(String complaint, List<Replica> replicas, Predicate<Replica> condition) {
        List<Replica> waiting = new ArrayList<>(replicas);
        try {
            await().atMost(PATIENCE)
                    .pollInterval(Duration.ofSeconds(1))
                    .pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .until(() -> {
                        boolean healthy = supervisor.tend();
                        waiting.removeIf(condition);
                        return healthy && waiting.isEmpty();
                    });
            return true;
        } catch (ConditionTimeoutException e) {
            tally.problem("In " + PATIENCE.toMinutes() + " minutes, "
                    + (waiting.isEmpty() ? "a task did not recover" : waiting + " " + complaint));
            supervisor.showStates();
            return false;
        }
    }
}
