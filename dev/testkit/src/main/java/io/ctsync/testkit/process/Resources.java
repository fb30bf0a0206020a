package io.ctsync.testkit.process;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;

/** Closes what it opened, newest first: on request, or when the JVM exits, as on Ctrl-C or SIGTERM. */
public final class Resources implements AutoCloseable {
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private boolean closed;

    public Resources() {
        Runtime.getRuntime().addShutdownHook(new Thread(this::close, "close-resources"));
    }

    /** Opens under the lock, so that a signal in mid-start cannot let a resource escape. */
    public synchronized <T extends AutoCloseable> T open(Supplier<T> opener) {
        if (closed) {
            throw new IllegalStateException("Shutting down");
        }
        T resource = opener.get();
        opened.push(resource);
        return resource;
    }

    public synchronized boolean isClosed() {
        return closed;
    }

    @Override
    public synchronized void close() {
        closed = true;
        IllegalStateException failure = new IllegalStateException("Could not clean up everything");
        while (!opened.isEmpty()) {
            try {
                opened.pop().close();
            } catch (Exception e) {
                failure.addSuppressed(e);
            }
        }
        if (failure.getSuppressed().length > 0) {
            throw failure;
        }
    }
}
