package io.ctsync.testkit.process;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Cleans up after this JVM even if SIGKILL ends it, when no shutdown hook runs. A small shell waits on a pipe from the
 * JVM: a line dismisses it, and the pipe's end without one sets it off.
 */
public final class Watchdog implements AutoCloseable {
    private final Process shell;
    private boolean dismissed;

    private Watchdog(String action, String... arguments) {
        List<String> command = new ArrayList<>(
                List.of("sh", "-c", "trap '' HUP INT TERM; read -r line || { " + action + "; }", "watchdog"));
        command.addAll(List.of(arguments));
        try {
            shell = new ProcessBuilder(command)
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Watchdog signalling(long pid, String signal) {
        return new Watchdog("kill -s \"$1\" \"$2\"", signal, Long.toString(pid));
    }

    /** The pause lets the processes that write to the folder end first. */
    static Watchdog deleting(Path folder) {
        return new Watchdog("sleep 1; rm -rf -- \"$1\"", folder.toString());
    }

    @Override
    public synchronized void close() {
        if (!dismissed && shell.isAlive()) {
            dismissed = true;
            try (OutputStream pipe = shell.getOutputStream()) {
                pipe.write('\n');
            } catch (IOException e) {
                shell.destroyForcibly();
            }
            shell.onExit().join();
        }
    }
}
