package io.ctsync.source.catalog;

import static java.util.stream.Collectors.joining;

import io.ctsync.common.check.Finding;
import java.util.List;
import org.apache.kafka.connect.errors.ConnectException;

/** Ends the source's error messages in one command. */
public final class Remedy {
    private static final String RUN = " Run: ";

    private Remedy() {}

    /** A problem that names no command of its own is mended in the config, which the check then judges. */
    public static String complete(String problem) {
        return problem.contains(RUN) ? problem : problem + RUN + "ctsync check";
    }

    /** Stops at the problems among these, with the statements that mend them last. */
    public static void requireNoProblem(List<Finding> findings) {
        List<Finding> problems = findings.stream().filter(Finding::isProblem).toList();
        if (problems.isEmpty()) {
            return;
        }
        String causes = problems.stream()
                .map(found -> found.code().at(found.subject(), found.message()).text())
                .collect(joining(" "));
        String fixes = problems.stream().flatMap(found -> found.fix().stream()).collect(joining(" "));
        throw new ConnectException(complete(
                fixes.isEmpty()
                        ? causes
                        : causes + " A task that has stopped needs a restart afterwards." + RUN + fixes));
    }
}
