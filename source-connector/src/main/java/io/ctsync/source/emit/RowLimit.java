package io.ctsync.source.emit;

import io.ctsync.common.types.ValueSize;
import io.ctsync.source.config.SourceConfig;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.connect.errors.DataException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Names the row that is too large for Kafka, which the producer's own error doesn't. */
public final class RowLimit {
    private static final Logger LOG = LoggerFactory.getLogger(RowLimit.class);
    private static final String ADVICE =
            "Raise the connector's " + SourceConfig.REQUEST_BYTES + " (or " + SourceConfig.ROW_BYTES
                    + ", if the worker's own producer allows more) and the topic's max.message.bytes, or exclude the large column; the table then resumes with this row.";
    /** With its encoding, a row of this size can exceed Kafka's default limits. */
    private static final long LARGE_BYTES = 256 << 10;

    private final long limit;
    private final Queue<String> largeUnwritten = new ConcurrentLinkedQueue<>();

    public RowLimit(long limit) {
        this.limit = limit;
    }

    /** @param heapBytes what the row takes on the heap, which is at least half of what it takes in Kafka */
    public void check(TableRecords records, RowEvent event, long heapBytes, WatchedRecord record) {
        if (2 * heapBytes < Math.min(limit, LARGE_BYTES)) {
            return;
        }
        long bytes = ValueSize.encodedAtLeast(event.values());
        String row = "The row of " + records.describe(event) + " has at least " + bytes + " bytes";
        if (bytes > limit) {
            throw new DataException(row + ", and the limit is " + limit + ". " + ADVICE);
        } else if (bytes >= LARGE_BYTES) {
            largeUnwritten.add(row);
            record.watch(where -> largeUnwritten.remove(row));
        }
    }

    /** The size in Kafka depends on the converter and the topic's limit isn't known, so the producer may still refuse a row. */
    public void reportUnwritten() {
        largeUnwritten.stream()
                .limit(10)
                .forEach(row -> LOG.warn(
                        "{}, and wasn't written before the task stopped. If it failed with RecordTooLargeException: {}",
                        row,
                        ADVICE));
    }
}
