package io.ctsync.sink.write;

import io.ctsync.sink.state.OffsetStore;
import io.ctsync.sink.state.PartitionProgress;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** Moves the stored offsets in the transaction that writes their rows. */
public final class OffsetMove {
    private final OffsetStore store;
    private final PartitionOffsets partitionOffsets;
    private final Map<TopicPartition, PartitionProgress> next;
    /** Where the user's code can commit half a batch, the offsets must stay before it. */
    private final boolean comesLast;

    public OffsetMove(
            Destination destination, PartitionOffsets partitionOffsets, Map<TopicPartition, PartitionProgress> next) {
        this.store = destination.offsets();
        this.partitionOffsets = partitionOffsets;
        this.next = next;
        this.comesLast = destination.dialect().letsOthersCommit();
    }

    /** Before the rows, so that a task that lost its partitions fails before it does any work. */
    public void begin() throws SQLException {
        store.compareAndSet(partitionOffsets::progress, comesLast ? unmoved() : next);
    }

    /** After the rows, and before the commit. */
    public void finish() throws SQLException {
        if (comesLast) {
            store.compareAndSet(partitionOffsets::progress, next);
        }
    }

    private Map<TopicPartition, PartitionProgress> unmoved() {
        return next.keySet().stream()
                .filter(partition -> partitionOffsets.progress(partition).stored())
                .collect(Collectors.toMap(partition -> partition, partitionOffsets::progress));
    }
}
