package io.ctsync.sink.runtime;

import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.model.DecodedRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.kafka.common.TopicPartition;

/**
 * The records that Connect has delivered and the destination doesn't have yet. A sink that is behind gathers several polls,
 * which share a transaction's fixed cost, and takes the next ones while those are being written.
 */
public final class RecordBuffer {
    /** Kafka's default for max.poll.records. A smaller poll means that the sink has caught up, and must not wait. */
    static final int FULL_POLL = 500;

    private final int limit;
    private final long limitBytes;
    private final List<DecodedRecord> events = new ArrayList<>();
    /** How many of the first events were handed out to be written. */
    private int leaving;

    private long bytes;

    public RecordBuffer(SinkConfig config) {
        // For a dead-letter queue each event keeps its record, whose size isn't known.
        this.limit = config.setsBadRowsAside() ? 0 : config.getInt(SinkConfig.BATCH_SIZE);
        this.limitBytes = config.getLong(SinkConfig.BATCH_BYTES);
    }

    /** Whether more is likely to follow this poll at once. */
    public boolean isWorthKeeping(List<DecodedRecord> poll) {
        return poll.size() >= FULL_POLL && limit > 0;
    }

    /** Returns whether there was room for it in the next batch. */
    public boolean offer(List<DecodedRecord> poll) {
        long added = 0;
        for (DecodedRecord event : poll) {
            added += event.bytes();
        }
        if (events.size() - leaving + poll.size() > limit || bytes + added > limitBytes) {
            return false;
        }
        events.addAll(poll);
        bytes += added;
        return true;
    }

    /** All that it holds, which stays here until {@link #written}. It doesn't keep the poll, since Connect delivers that again after a failure. */
    public List<DecodedRecord> followedBy(List<DecodedRecord> poll) {
        List<DecodedRecord> batch = new ArrayList<>(events);
        batch.addAll(poll);
        leaving = events.size();
        bytes = 0;

        return batch;
    }

    /** Forgets what {@link #followedBy} last gave. */
    public void written() {
        events.subList(0, leaving).clear();
        leaving = 0;
    }

    public boolean isEmpty() {
        return events.isEmpty();
    }

    public void drop(Collection<TopicPartition> partitions) {
        events.removeIf(event -> partitions.contains(event.partition()));
        leaving = 0;
    }
}
