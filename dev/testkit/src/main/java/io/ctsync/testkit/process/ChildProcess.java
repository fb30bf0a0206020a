package io.ctsync.testkit.process;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionTimeoutException;

/** A program that appends its output to a log and does not outlive this JVM. */
public final class ChildProcess implements AutoCloseable {
    private static final Duration START_TIMEOUT = Duration.ofMinutes(4);
    private static final int LOG_LINES_IN_ERRORS = 25;

    private final Path log;
    private final Process process;
    private final Watchdog watchdog;

    public ChildProcess(List<String> command, Path workingDirectory, Path log) {
        this.log = log;
        try {
            Files.createDirectories(log.toAbsolutePath().getParent());
            process = new ProcessBuilder(command)
                    .directory(workingDirectory.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(log.toFile()))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        watchdog = Watchdog.signalling(process.pid(), "KILL");
        // A dead process's id may be given to another.
        process.onExit().thenRun(watchdog::close);
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Waits until the condition holds, taking its exceptions for "not yet"; fails at once if the program ends. */
    public void awaitReady(Callable<Boolean> condition) {
        try {
            await().atMost(START_TIMEOUT)
                    .pollInterval(Duration.ofMillis(200))
                    .dontCatchUncaughtExceptions()
                    .ignoreExceptions()
                    .until(() -> !process.isAlive() || condition.call());
        } catch (ConditionTimeoutException e) {
            throw failure("was not ready in time");
        }
        requireAlive();
    }

    /** Throws, with the end of the log, if the program has ended. */
    public void requireAlive() {
        if (!process.isAlive()) {
            throw failure("ended with status " + process.exitValue());
        }
    }

    public void awaitSuccess() {
        if (process.onExit().join().exitValue() != 0) {
            throw failure("ended with status " + process.exitValue());
        }
    }

    /** @param name as the shell's kill takes it, such as STOP */
    public void signal(String name) {
        // A dead process's id may be given to another.
        requireAlive();
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -s \"$1\" \"$2\"", "signal", name, Long.toString(pid()))
                    .start();
            if (kill.onExit().join().exitValue() != 0) {
                throw failure("could not be sent SIG" + name);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private IllegalStateException failure(String what) {
        try {
            List<String> lines = new String(Files.readAllBytes(log), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
            List<String> tail = lines.subList(Math.max(0, lines.size() - LOG_LINES_IN_ERRORS), lines.size());
            return new IllegalStateException(
                    "The process that writes " + log + " " + what + ":\n" + String.join("\n", tail));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sends SIGKILL, and waits for the end. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        watchdog.close();
    }
}
