package io.ctsync.e2e.soak;

import io.ctsync.testkit.stack.TaskFailure;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What happened in a run, and its verdict. */
final class Tally {
    private final Map<Fault, Integer> survived = new EnumMap<>(Fault.class);
    private final List<Fault> unchecked = new ArrayList<>();
    private final Map<String, Integer> restarts = new TreeMap<>();
    private final Map<String, Integer> loggedFailures = new TreeMap<>();
    private final Set<String> mismatches = new LinkedHashSet<>();
    private final Set<String> provokedMismatches = new LinkedHashSet<>();
    private final Set<String> problems = new LinkedHashSet<>();
    private int comparisons;
    private long rowsCompared;
    private long rowsWrong;

    void injected(Fault fault) {
        unchecked.add(fault);
    }

    /** The faults since the last check have done no harm. */
    void survived() {
        unchecked.forEach(fault -> survived.merge(fault, 1, Integer::sum));
        unchecked.clear();
    }

    void restarted(TaskFailure failure) {
        restarts.merge(failure.cause(), 1, Integer::sum);
    }

    void logged(TaskFailure failure) {
        loggedFailures.merge(failure.cause(), 1, Integer::sum);
    }

    void compared(long rows, long wrong) {
        comparisons++;
        rowsCompared += rows;
        rowsWrong += wrong;
    }

    void mismatch(String text) {
        boolean isProvoked =
                provokedMismatches.contains(text) || unchecked.stream().anyMatch(Fault::isOperators);
        (isProvoked ? provokedMismatches : mismatches).add(text);
    }

    void problem(String text) {
        problems.add(text);
    }

    boolean passed() {
        return rowsWrong == 0 && mismatches.isEmpty() && problems.isEmpty();
    }

    List<String> summary(int changes) {
        List<String> lines = new ArrayList<>();
        addCounts(lines, "Faults survived", survived);
        if (!unchecked.isEmpty()) {
            lines.add("Faults not survived: " + unchecked);
        }
        addCounts(lines, "Task failures in the workers' logs", loggedFailures);
        addCounts(lines, "Tasks that Connect failed and the soak restarted", restarts);
        lines.add("Changes written: " + changes);
        lines.add("Rows compared: " + rowsCompared + " in " + comparisons + " comparisons");
        lines.add("Rows wrong: " + rowsWrong);
        lines.add("Mismatches that followed an operator's fault: " + provokedMismatches.size());
        lines.add("Other mismatches in the sync logs: " + mismatches.size());
        mismatches.forEach(mismatch -> lines.add("  " + mismatch));
        lines.addAll(problems);
        lines.add(passed() ? "OK" : "FAILED");
        return lines;
    }

    private static void addCounts(List<String> lines, String heading, Map<?, Integer> counts) {
        lines.add(heading + ": "
                + counts.values().stream().mapToInt(Integer::intValue).sum());
        counts.forEach((what, count) -> lines.add("  " + count + " " + what));
    }
}
