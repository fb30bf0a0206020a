package io.ctsync.testkit.stack;

import io.ctsync.testkit.process.ChildProcess;
import java.nio.file.Path;
import java.util.function.Supplier;

/** A running program of the stack, which can be frozen, or killed and started again. */
public final class Service {
    private final Path log;
    private final Supplier<ChildProcess> starter;
    private ChildProcess process;

    Service(Path log, Supplier<ChildProcess> starter) {
        this.log = log;
        this.starter = starter;
        process = starter.get();
    }

    /** Holds the output of every start. */
    public Path log() {
        return log;
    }

    /** Throws, with the end of the log, if the program has ended. */
    public synchronized void requireAlive() {
        process.requireAlive();
    }

    /** Sends SIGKILL, and waits for the end. */
    public synchronized void kill() {
        process.close();
    }

    /** Returns when the program answers. */
    public synchronized void start() {
        if (process.isAlive()) {
            throw new IllegalStateException("The process that writes " + log + " is running");
        }
        process = starter.get();
    }

    public synchronized void freeze() {
        process.signal("STOP");
    }

    public synchronized void thaw() {
        process.signal("CONT");
    }
}
