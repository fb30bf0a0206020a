package io.ctsync.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.apache.kafka.connect.errors.ConnectException;

/** Follows the advice of an error as its reader would. */
public final class Stops {
    private static final String RUN = "Run this, and restart the task: ";

    private Stops() {}

    /** The message with which the pipeline stops after these statements. */
    public static String after(Pipeline p, String... statements) {
        return assertThrows(ConnectException.class, () -> p.mirror(statements)).getMessage();
    }

    /** Runs, as one batch, the statements that the message ends in after at most two sentences. */
    public static void runAdvice(Pipeline p, String message) {
        assertThat(message).containsOnlyOnce(RUN).endsWith(";");
        assertThat(message.substring(0, message.indexOf(RUN)).split("\\. "))
                .as(message)
                .hasSizeLessThanOrEqualTo(2);
        p.to.execute(message.substring(message.indexOf(RUN) + RUN.length()));
    }
}
