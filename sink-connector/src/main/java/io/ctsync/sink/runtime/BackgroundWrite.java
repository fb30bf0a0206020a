package io.ctsync.sink.runtime;

import io.ctsync.sink.model.DecodedRecord;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.MDC;

/** One attempt at a batch, on a thread of its own. It has the writer and the assignment to itself until it is awaited. */
public final class BackgroundWrite {
    private final List<DecodedRecord> batch;
    private final CompletableFuture<Optional<Throwable>> outcome;

    public BackgroundWrite(BatchWriter writer, List<DecodedRecord> batch) {
        this.batch = batch;
        outcome = CompletableFuture.supplyAsync(() -> write(writer, batch), BackgroundWrite::inNewThread);
    }

    public List<DecodedRecord> batch() {
        return batch;
    }

    /** Gives the failure, if there was one. */
    public Optional<Throwable> await() {
        return outcome.join();
    }

    private static Optional<Throwable> write(BatchWriter writer, List<DecodedRecord> batch) {
        try {
            writer.write(batch);
            return Optional.empty();
        } catch (SQLException | RuntimeException | Error e) {
            return Optional.of(e);
        }
    }

    /** A new thread inherits the plugin's class loader, and is given the connector's name for its log lines. */
    private static void inNewThread(Runnable work) {
        Map<String, String> logContext = Objects.requireNonNullElse(MDC.getCopyOfContextMap(), Map.of());
        Thread thread = new Thread(
                () -> {
                    MDC.setContextMap(logContext);
                    work.run();
                },
                "ctsync-writer");
        thread.setDaemon(true);
        thread.start();
    }
}
