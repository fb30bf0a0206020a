package io.ctsync.sink.write;

import io.ctsync.sink.state.OffsetStore;
import io.ctsync.sink.state.PartitionProgress;
import io.ctsync.sink.state.UnitOfWork;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** Moves the stored offsets in the transaction that writes their rows. */
public final class OffsetMove {
    private final UnitOfWork work;
    private final OffsetStore store;
    private final PartitionOffsets partitionOffsets;
    private final Map<TopicPartition, PartitionProgress> next;
    /** Where the user's code can commit half a batch, the offsets must stay before it. */
    private final boolean comesLast;

    public OffsetMove(
            Destination destination, PartitionOffsets partitionOffsets, Map<TopicPartition, PartitionProgress> next) {
        this.work = destination.work();
        this.store = destination.offsets();
        this.partitionOffsets = partitionOffsets;
        this.next = next;
        this.comesLast = destination.dialect().letsOthersCommit();
    }

    /**
     * Commits the rows together with the offsets, or neither.
     *
     * @param rows writes them, and returns false to have that rolled back
     */
    public boolean commitWith(UnitOfWork.Step<Boolean> rows) throws SQLException {
        boolean committed = work.attempt(() -> {
            // This comes first, so that a task that lost its partitions fails before it does any work.
            store.compareAndSet(partitionOffsets::progress, comesLast ? unmoved() : next);
            boolean written = rows.run();
            if (written && comesLast) {
                store.compareAndSet(partitionOffsets::progress, next);
            }
            return written;
        });
        if (committed) {
            partitionOffsets.applied(next);
        }
        return committed;
    }

    private Map<TopicPartition, PartitionProgress> unmoved() {
        return next.keySet().stream()
                .filter(partition -> partitionOffsets.progress(partition).stored())
                .collect(Collectors.toMap(partition -> partition, partitionOffsets::progress));
    }
}
