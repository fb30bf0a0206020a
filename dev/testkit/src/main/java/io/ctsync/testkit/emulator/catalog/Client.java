package io.ctsync.testkit.emulator.catalog;

import io.ctsync.testkit.emulator.api.SqlError;
import java.time.Duration;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A session as other sessions see it: who it is, what it holds and whom it waits for. */
public final class Client {
    private static final Duration FOREVER = Duration.ofDays(365);

    private final Server server;
    private final int id;
    private final String login;
    private final String application;
    private final Runnable disconnect;
    private final Transaction transaction;
    private volatile Database database;
    private volatile boolean running;
    private volatile boolean cancelled;
    private volatile boolean killed;
    private @Nullable Client blocker;
    private long blockingTransaction;

    public Client(Server server, String login, String application, Database database, Runnable disconnect) {
        this.server = server;
        this.login = login;
        this.application = application;
        this.database = database;
        this.disconnect = disconnect;
        id = IntStream.iterate(51, n -> n + 1)
                .filter(n -> !server.clients().containsKey(n))
                .findFirst()
                .orElseThrow();
        transaction = new Transaction(server);
    }

    public int id() {
        return id;
    }

    public String login() {
        return login;
    }

    public String application() {
        return application;
    }

    public Transaction transaction() {
        return transaction;
    }

    public Database database() {
        return database;
    }

    public void use(Database next) {
        database = next;
    }

    public boolean isRunning() {
        return running;
    }

    public void setRunning(boolean value) {
        cancelled = false;
        running = value;
    }

    public @Nullable Client blocker() {
        return blocker != null && blocker.transaction.number() == blockingTransaction ? blocker : null;
    }

    public void cancel() {
        cancelled = true;
        server.signal();
    }

    public void kill() {
        killed = true;
        transaction.rollback();
        server.clients().remove(id, this);
        disconnect.run();
    }

    public void checkCancelled() {
        if (cancelled || killed) {
            throw new Interruption.Cancelled();
        }
    }

    public void pause(Duration duration) {
        server.await(() -> cancelled || killed, duration);
        checkCancelled();
    }

    /** Waits for the holder's transaction to end. The session that closes a cycle is the deadlock victim. */
    public void waitFor(Client holder, long timeoutMillis) {
        for (Client next = holder; next != null; next = next.blocker()) {
            if (next == this) {
                throw new SqlError(
                        1205,
                        13,
                        "Transaction (Process ID " + id + ") was deadlocked on lock resources with"
                                + " another process and has been chosen as the deadlock victim. Rerun the transaction.");
            }
        }
        long awaited = holder.transaction.number();
        blocker = holder;
        blockingTransaction = awaited;
        try {
            Duration limit = timeoutMillis < 0 ? FOREVER : Duration.ofMillis(timeoutMillis);
            if (!server.await(() -> cancelled || killed || holder.transaction.number() != awaited, limit)) {
                throw new SqlError(1222, "Lock request time out period exceeded.");
            }
        } finally {
            blocker = null;
        }
        checkCancelled();
    }
}
