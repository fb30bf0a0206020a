package io.ctsync.testkit.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The stack trace with which Connect failed a task. */
public record TaskFailure(String trace) {
    private static final Pattern LOG_ENTRY = Pattern.compile("\\d\\d:\\d\\d:\\d\\d\\.\\d{3} ");
    private static final Pattern TASK_FAILED =
            Pattern.compile("\\.WorkerTask - .*Task threw an uncaught and unrecoverable exception");
    private static final Pattern PRODUCT =
            Pattern.compile("(?m)^\\s*(at (\\S*/)?|Caused by: |Suppressed: )?io\\.ctsync\\.");
    private static final Pattern FOREIGN_FRAME =
            Pattern.compile("(?m)^\\s+at (?!java\\.|jdk\\.|(\\S*/)?org\\.apache\\.kafka\\.)");
    private static final Pattern KAFKA_FRAME = Pattern.compile("(?m)^\\s+at (\\S*/)?org\\.apache\\.kafka\\.");
    private static final int MOST_CHARACTERS_OF_A_CAUSE = 200;

    /** Every failure in a worker's log, also those that a rebalance cleared before anyone read the status. */
    public static List<TaskFailure> loggedIn(Path workerLog) {
        List<StringBuilder> traces = new ArrayList<>();
        // A kill can cut a character in two, which this charset doesn't mind.
        try (Stream<String> lines = Files.lines(workerLog, StandardCharsets.ISO_8859_1)) {
            boolean inTrace = false;
            for (Iterator<String> rest = lines.iterator(); rest.hasNext(); ) {
                String line = rest.next();
                if (LOG_ENTRY.matcher(line).lookingAt()) {
                    inTrace = TASK_FAILED.matcher(line).find();
                    if (inTrace) {
                        traces.add(new StringBuilder());
                    }
                } else if (inTrace) {
                    traces.get(traces.size() - 1).append(line).append('\n');
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return traces.stream().map(text -> new TaskFailure(text.toString())).toList();
    }

    /** Whether only Connect's runtime, Kafka's clients and the JDK took part: no connector, converter or driver. */
    public boolean isKafkasOwn() {
        return KAFKA_FRAME.matcher(trace).find()
                && !FOREIGN_FRAME.matcher(trace).find()
                && !PRODUCT.matcher(trace).find();
    }

    /** The innermost exception and its message, without the numbers that would keep like failures apart. */
    public String cause() {
        String[] chain = trace.split("(?m)^Caused by: ", -1);
        String cause = chain[chain.length - 1]
                .lines()
                .findFirst()
                .orElse("no trace")
                .replaceFirst("^([a-z]\\w*\\.)+", "")
                .replaceAll("\\d+", "N");
        return cause.substring(0, Math.min(cause.length(), MOST_CHARACTERS_OF_A_CAUSE));
    }
}
