package io.ctsync.sink.apply;

import io.ctsync.sink.state.OffsetStore;
import io.ctsync.sink.state.Progress;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** Moves the stored offsets in the transaction that writes their rows. */
public final class OffsetMove {
    private final OffsetStore store;
    private final Assignment assignment;
    private final Map<TopicPartition, Progress> next;
    /** Where the user's code can commit half a batch, the offsets must stay before it. */
    private final boolean comesLast;

    public OffsetMove(Destination destination, Assignment assignment, Map<TopicPartition, Progress> next) {
        this.store = destination.offsets();
        this.assignment = assignment;
        this.next = next;
        this.comesLast = destination.dialect().letsOthersCommit();
    }

    /** Before the rows, so that a task that lost its partitions fails before it does any work. */
    public void begin() throws SQLException {
        store.compareAndSet(assignment::progress, comesLast ? unmoved() : next);
    }

    /** After the rows, and before the commit. */
    public void finish() throws SQLException {
        if (comesLast) {
            store.compareAndSet(assignment::progress, next);
        }
    }

    private Map<TopicPartition, Progress> unmoved() {
        return next.keySet().stream()
                .filter(partition -> assignment.progress(partition).stored())
                .collect(Collectors.toMap(partition -> partition, assignment::progress));
    }
}
