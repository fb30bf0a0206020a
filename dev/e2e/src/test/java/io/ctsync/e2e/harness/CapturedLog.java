package io.ctsync.e2e.harness;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** What is logged until it is closed. */
public final class CapturedLog implements AutoCloseable {
    private final PrintStream console = System.err;
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();

    public CapturedLog() {
        System.setErr(new PrintStream(log, true, StandardCharsets.UTF_8));
    }

    public List<String> linesWith(String text) {
        return log.toString(StandardCharsets.UTF_8)
                .lines()
                .filter(line -> line.contains(text))
                .toList();
    }

    /** Only what is logged from now on counts. */
    public void forget() {
        synchronized (log) {
            console.print(log.toString(StandardCharsets.UTF_8));
            log.reset();
        }
    }

    @Override
    public void close() {
        System.setErr(console);
        console.print(log.toString(StandardCharsets.UTF_8));
    }
}
