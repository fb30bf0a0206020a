package io.ctsync.sink.runtime;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.Backoff;
import io.ctsync.common.Deadline;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.decode.RecordReader;
import io.ctsync.sink.metrics.SinkMetrics;
import io.ctsync.sink.model.DecodedRecord;
import io.ctsync.sink.write.PartitionOffsets;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Collects Connect's polls into batches, writes them through a {@link BatchWriter}, and reconnects when that fails. */
public final class WriteLoop {
    private static final Logger LOG = LoggerFactory.getLogger(WriteLoop.class);

    private static final long SWEEP_CHECK_MS = 250;
    private static final long GATHER_MS = 50;

    private final Backoff backoff = new Backoff();

    private final RetryPolicy retries = new RetryPolicy();
    private final SinkConfig config;
    private final SinkTaskContext context;
    private final PartitionOffsets partitionOffsets;
    private final RecordReader reader;
    private final SinkMetrics metrics;
    private final RecordBuffer buffer;
    private @Nullable RuntimeException failure;
    private @Nullable BatchWriter writer;
    private @Nullable BackgroundWrite background;

    private final Deadline nextProbe = Deadline.in(Duration.ofSeconds(5));

    public WriteLoop(SinkConfig config, SinkTaskContext context) {
        this.config = config;
        this.context = context;
        this.partitionOffsets = new PartitionOffsets(context::offset);
        this.reader = new RecordReader(config.setsBadRowsAside());
        this.buffer = new RecordBuffer(config);
        this.metrics = new SinkMetrics(config);
    }

    public void open(Collection<TopicPartition> partitions) {
        awaitBackgroundWrite();
        partitionOffsets.add(partitions);
        try {
            // Only the new partitions are sought, since a batch that awaits redelivery may hold the others' records.
            writer().seek(Set.copyOf(partitions), List.of());
        } catch (SQLException e) {
            // Only put() can be retried, and it seeks whatever is still unknown.
            metrics.outage().failed(describe(e));
            disconnect();
        }
    }

    public void put(Collection<SinkRecord> records) {
        // A record with neither key nor value says nothing, not even which layout its topic has.
        List<DecodedRecord> events = records.stream()
                .filter(record -> record.key() != null || record.value() != null)
                .map(reader::read)
                .toList();
        if (buffer.isWorthKeeping(events) && gather(events)) {
            // Connect must call again soon, so that the task learns how a write ended, and writes what is left.
            context.timeout(GATHER_MS);
            return;
        }
        awaitBackgroundWrite();
        if (failure != null) {
            throw failure;
        }
        if (records.isEmpty() && writer != null && nextProbe.hasPassed()) {
            writer.probe();
        }
        if (records.isEmpty()
                && buffer.isEmpty()
                && partitionOffsets.isKnown()
                && (writer == null || !writer.awaitsSweep())) {
            metrics.outage().ended();
            return;
        }
        write(buffer.followedBy(events));
    }

    /** Returns whether it keeps the poll, for which it may have to start writing the earlier ones. */
    private boolean gather(List<DecodedRecord> poll) {
        if (background == null && !isReadyToWrite()) {
            return false;
        }
        return buffer.offer(poll) || (writeInBackground() && buffer.offer(poll));
    }

    /** Returns whether it began. It doesn't seek after a failure, since Connect wouldn't deliver anything again. */
    private boolean writeInBackground() {
        awaitBackgroundWrite();
        if (isReadyToWrite() && !buffer.isEmpty()) {
            background = new BackgroundWrite(requireNonNull(writer), buffer.followedBy(List.of()));
        }
        return background != null;
    }

    private boolean isReadyToWrite() {
        return writer != null && partitionOffsets.isKnown() && failure == null;
    }

    /**
     * After a failure the records are still gathered, so the next put() tries them again. A publication first reads its
     * window anew, and may meet the error in the background each time, so it is counted here too.
     */
    private void awaitBackgroundWrite() {
        BackgroundWrite attempt = background;
        if (attempt == null) {
            return;
        }
        background = null;
        Throwable error = attempt.await().orElse(null);
        if (error == null) {
            written();
            return;
        }
        disconnect();
        if (error instanceof SQLException refused) {
            metrics.outage().failed(describe(refused));
        }
        if (retries.judge(error, lastOffsets(attempt.batch()), 1, false) == RetryPolicy.Verdict.FAIL) {
            fail(asTaskFailure(error));
        }
    }

    private void written() {
        buffer.written();
        retries.forgetOvercome(partition -> partitionOffsets.progress(partition).nextOffset());
    }

    /**
     * Keeps the error for the next put() to throw. It is logged too, since a task that is stopping gets no further
     * put().
     */
    private void fail(RuntimeException error) {
        failure = error;
        LOG.error("A batch failed for good: {}", error.getMessage());
    }

    private void write(List<DecodedRecord> events) {
        nextProbe.restart();
        for (int attempt = 1; ; attempt++) {
            boolean fresh = writer == null;

            try {
                writer().write(events);
                written();
                backoff.reset();
                metrics.outage().ended();
                // Otherwise Connect wouldn't call again until there are records, or it is time to commit.
                if (writer().awaitsSweep()) {
                    context.timeout(SWEEP_CHECK_MS);
                }
                return;
            } catch (SQLException | RuntimeException e) {
                disconnect();
                RetryPolicy.Verdict verdict = retries.judge(e, lastOffsets(events), attempt, fresh);
                if (verdict == RetryPolicy.Verdict.FAIL) {
                    throw asTaskFailure(e);
                } else if (verdict == RetryPolicy.Verdict.RETRY_LATER) {
                    throw retryLater((SQLException) e);
                }
            } catch (Error e) {
                // Connect still asks for a commit, which must not go on from half a batch.
                disconnect();
                throw e;
            }
        }
    }

    public Map<TopicPartition, OffsetAndMetadata> committedOffsets(Map<TopicPartition, OffsetAndMetadata> consumed) {
        if (!buffer.isEmpty()) {
            writeInBackground();
            awaitBackgroundWrite();
            context.timeout(GATHER_MS);
        }
        return partitionOffsets.committed(consumed);
    }

    public void close(Collection<TopicPartition> partitions) {
        awaitBackgroundWrite();
        if (writer != null && writer.holdsAny(partitions)) {
            disconnect();
        }
        buffer.drop(partitions);
        partitionOffsets.remove(partitions);
        retries.forgetAll();
    }

    public void stop() {
        awaitBackgroundWrite();
        disconnect();
        metrics.close();
    }

    private static Map<TopicPartition, Long> lastOffsets(List<DecodedRecord> batch) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        batch.forEach(event -> offsets.put(event.partition(), event.offset()));
        return offsets;
    }

    private RuntimeException asTaskFailure(Throwable error) {
        if (error instanceof SQLException refused) {
            return new ConnectException("The destination refused the sink: " + describe(refused)
                    + " Restart the task once that is fixed; it resumes without loss.");
        }
        return error instanceof RuntimeException reported
                ? reported
                : new ConnectException("The writer failed: " + error, error);
    }

    private RetriableException retryLater(SQLException error) {
        long delayMs = backoff.nextMs();
        context.timeout(delayMs);
        metrics.outage().failed(describe(error));
        return new RedeliveryException(delayMs);
    }

    private BatchWriter writer() throws SQLException {
        if (writer == null) {

            writer = BatchWriter.open(
                    config,
                    partitionOffsets,
                    metrics,
                    config.setsBadRowsAside() ? context.errantRecordReporter() : null);
            metrics.connected(true);
        }
        return writer;
    }

    /** Dropping the connection undoes everything at once: the transaction, the staging table and session settings. */
    private void disconnect() {
        if (writer != null) {
            writer.close();
            writer = null;
            partitionOffsets.doubt();
            metrics.connected(false);
        }
    }

    private String describe(SQLException error) {
        return config.endpoint().describe(error);
    }
}
