package io.ctsync.source.layout.table;

import io.ctsync.common.Deadline;
import io.ctsync.common.wire.ControlMessage;
import io.ctsync.source.catalog.DatabaseVersion;
import io.ctsync.source.table.SnapshotTransaction;
import io.ctsync.source.table.TableStream;
import io.ctsync.source.table.TaskScope;
import io.ctsync.source.table.Verification;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Verifies one table. Its rows and its digest go to different topics, so the table pauses until Kafka has them in order. */
final class DigestSender {
    /** A table that changed this lately will probably change again soon. */
    private static final Duration BUSY = Duration.ofSeconds(10);

    /** Lets a sink that is caught up compare a busy table at the digest's very version. */
    private static final Duration REST = Duration.ofSeconds(3);

    private record Waiting(ControlMessage.Content content, DatabaseVersion at, boolean busy) {}

    private final TableStream table;
    private final Verification verification;
    private final Deadline busy;
    private final Deadline rest;
    private @Nullable Waiting waiting;

    DigestSender(TaskScope task, TableStream table) {
        this.table = table;
        this.verification = new Verification(task);
        this.busy = new Deadline(task.clock()::nanos, BUSY);
        this.rest = new Deadline(task.clock()::nanos, REST);
    }

    void tableChanged() {
        busy.restart();
    }

    void copyEnds() {
        verification.makeDue();
    }

    boolean isDue() {
        return verification.isDue() && table.hasStarted() && !table.isGone() && table.isCopied();
    }

    boolean pausesTable() {
        return waiting != null || !rest.hasPassed();
    }

    /** All the table's changes up to the snapshot's version must have been queued. */
    void scan(SnapshotTransaction snapshot) throws SQLException {
        boolean wasBusy = !busy.hasPassed();
        ControlMessage.Content content =
                verification.run(snapshot, List.of(table)).get(table);
        waiting = content == null ? null : new Waiting(content, snapshot.now(), wasBusy);
    }

    void sendIfAcknowledged() {
        if (waiting != null && table.isAcknowledged()) {
            table.announce(
                    waiting.at(), new ControlMessage.Digest(table.position().topic(), waiting.content()));
            if (waiting.busy()) {
                rest.restart();
            }
            waiting = null;
        }
    }
}
