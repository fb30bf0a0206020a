package io.ctsync.sink;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.Version;
import io.ctsync.common.config.ConverterCheck;
import io.ctsync.common.jdbc.Backoff;
import io.ctsync.common.jdbc.SqlErrors;
import io.ctsync.common.monitor.Once;
import io.ctsync.sink.apply.Assignment;
import io.ctsync.sink.apply.Attempt;
import io.ctsync.sink.apply.FinalFailure;
import io.ctsync.sink.apply.Gathering;
import io.ctsync.sink.apply.Setbacks;
import io.ctsync.sink.apply.Writer;
import io.ctsync.sink.record.Event;
import io.ctsync.sink.record.RecordReader;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drives a {@link Writer}, and decides which of its failures to retry. */
public final class ChangeTrackingSinkTask extends SinkTask {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeTrackingSinkTask.class);

    /** Two tasks that create the same row or table collide once. A collision that stays is a real violation. */
    private static final int MAX_ATTEMPTS = 4;

    private static final long SWEEP_CHECK_MS = 250;
    private static final long GATHER_MS = 50;
    private static final long PROBE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Backoff backoff = new Backoff();
    private final Once once = new Once();
    private final Setbacks setbacks = new Setbacks();
    private @Nullable SinkConfig config;
    private @Nullable Assignment assignment;
    private @Nullable RecordReader reader;
    private @Nullable SinkMetrics metrics;
    private @Nullable Gathering gathering;
    private @Nullable RuntimeException failure;
    private @Nullable Writer writer;
    private @Nullable Attempt background;

    private long lastWrite = System.nanoTime();

    @Override
    public String version() {
        return Version.CURRENT;
    }

    @Override
    public void start(Map<String, String> properties) {
        config = new SinkConfig(properties);
        SinkConfig.spelling().requireNoRefusals(properties.keySet());
        ConverterCheck.require(properties);
        assignment = new Assignment(context::offset);
        reader = new RecordReader(config.setsBadRowsAside());
        gathering = new Gathering(config);
        metrics = new SinkMetrics(config);
    }

    @Override
    public void open(Collection<TopicPartition> partitions) {
        settle();
        assignment().add(partitions);
        try {
            // Only these: a batch that awaits its redelivery may hold records of the others.
            writer().seek(Set.copyOf(partitions), List.of());
        } catch (SQLException e) {
            // Only put() can be retried, and it seeks whatever is still unknown.
            metrics().outage().failed(describe(e));
            disconnect();
        }
    }

    @Override
    public void put(Collection<SinkRecord> records) {
        // A record with neither key nor value says nothing, not even which layout its topic has.
        List<Event> events = records.stream()
                .filter(record -> record.key() != null || record.value() != null)
                .map(requireNonNull(reader)::read)
                .toList();
        if (gathering().isWorthKeeping(events) && gather(events)) {
            // Only another call can meet the outcome of a write, or write what is left.
            context.timeout(GATHER_MS);
            return;
        }
        settle();
        if (failure != null) {
            throw failure;
        }
        if (records.isEmpty() && writer != null && System.nanoTime() - lastWrite >= PROBE_NANOS) {
            writer.probe();
        }
        if (records.isEmpty()
                && gathering().isEmpty()
                && assignment().isKnown()
                && (writer == null || !writer.awaitsSweep())) {
            metrics().outage().ended();
            return;
        }
        write(gathering().followedBy(events));
    }

    /** Returns whether it keeps the poll, for which it may have to start writing the earlier ones. */
    private boolean gather(List<Event> poll) {
        if (background == null && !isSound()) {
            return false;
        }
        return gathering().offer(poll) || (writeInBackground() && gathering().offer(poll));
    }

    /** Returns whether it began. It doesn't seek after a failure, since Connect wouldn't deliver anything again. */
    private boolean writeInBackground() {
        settle();
        if (isSound() && !gathering().isEmpty()) {
            background = new Attempt(requireNonNull(writer), gathering().followedBy(List.of()));
        }
        return background != null;
    }

    private boolean isSound() {
        return writer != null && assignment().isKnown() && failure == null;
    }

    /**
     * After a failure the records are still gathered, so the next put() tries them again. A publication first reads its
     * window anew, and may meet the error in the background each time, so it is counted here too.
     */
    private void settle() {
        Attempt attempt = background;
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
            metrics().outage().failed(describe(refused));
            if (!SqlErrors.isTransient(refused)
                    && isLasting(refused, setbacks.count(refused, attempt.batch()), false)) {
                fail(refusal(refused));
            }
        } else if (error instanceof RuntimeException reported) {
            if (isLasting(reported, setbacks.count(reported, attempt.batch()), false)) {
                fail(reported);
            }
        } else {
            fail(new ConnectException("The writer failed: " + error, error));
        }
    }

    private void written() {
        gathering().written();
        setbacks.forgetOvercome(assignment());
    }

    /** The next put() throws it. It is logged, since a task that is stopping gets none. */
    private void fail(RuntimeException error) {
        failure = error;
        LOG.error("A batch failed for good: {}", error.getMessage());
    }

    private void write(List<Event> events) {
        lastWrite = System.nanoTime();
        for (int attempt = 1; ; attempt++) {
            boolean fresh = writer == null;

            try {
                writer().write(events);
                written();
                backoff.reset();
                metrics().outage().ended();
                // Otherwise Connect wouldn't call again until there are records, or it is time to commit.
                if (writer().awaitsSweep()) {
                    context.timeout(SWEEP_CHECK_MS);
                }
                return;
            } catch (SQLException e) {
                disconnect();
                if (SqlErrors.isTransient(e)) {
                    throw retryLater(e);
                }
                if (isLasting(e, Math.max(attempt, setbacks.count(e, events)), fresh)) {
                    throw refusal(e);
                }
            } catch (RuntimeException e) {
                disconnect();
                if (isLasting(e, setbacks.count(e, events), fresh)) {
                    throw e;
                }
            } catch (Error e) {
                // Connect still asks for a commit, which must not go on from half a batch.
                disconnect();
                throw e;
            }
        }
    }

    @Override
    public Map<TopicPartition, OffsetAndMetadata> preCommit(Map<TopicPartition, OffsetAndMetadata> consumed) {
        if (!gathering().isEmpty()) {
            writeInBackground();
            settle();
            context.timeout(GATHER_MS);
        }
        return assignment().committed(consumed);
    }

    @Override
    public void close(Collection<TopicPartition> partitions) {
        settle();
        if (writer != null && writer.holdsAny(partitions)) {
            disconnect();
        }
        gathering().drop(partitions);
        assignment().remove(partitions);
        setbacks.forgetAll();
    }

    @Override
    public void stop() {
        settle();
        disconnect();
        if (metrics != null) {
            metrics.close();
        }
    }

    /** What a connection knew of a table may predate someone's ALTER, so an error counts once a fresh one meets it. */
    private static boolean isLasting(SQLException error, int times, boolean onFreshConnection) {
        return SqlErrors.isDuplicate(error) ? times >= MAX_ATTEMPTS : onFreshConnection || times > 1;
    }

    private static boolean isLasting(RuntimeException error, int times, boolean onFreshConnection) {
        return times > 1 || onFreshConnection || error instanceof FinalFailure;
    }

    private ConnectException refusal(SQLException error) {
        return new ConnectException("The destination refused the sink: " + describe(error)
                + " Restart the task once that is fixed; it resumes without loss.");
    }

    private RetriableException retryLater(SQLException error) {
        long delayMs = backoff.nextMs();
        context.timeout(delayMs);
        metrics().outage().failed(describe(error));
        return new Redelivery(delayMs);
    }

    private Writer writer() throws SQLException {
        if (writer == null) {
            SinkConfig options = requireNonNull(config);
            writer = Writer.open(
                    options,
                    assignment(),
                    metrics(),
                    once,
                    options.setsBadRowsAside() ? context.errantRecordReporter() : null);
            metrics().connected(true);
        }
        return writer;
    }

    /** Dropping the connection undoes everything at once: the transaction, the staging table and session settings. */
    private void disconnect() {
        if (writer != null) {
            writer.close();
            writer = null;
            assignment().doubt();
            metrics().connected(false);
        }
    }

    private SinkMetrics metrics() {
        return requireNonNull(metrics);
    }

    private Gathering gathering() {
        return requireNonNull(gathering);
    }

    private Assignment assignment() {
        return requireNonNull(assignment);
    }

    private String describe(SQLException error) {
        return requireNonNull(config).endpoint().describe(error);
    }
}
