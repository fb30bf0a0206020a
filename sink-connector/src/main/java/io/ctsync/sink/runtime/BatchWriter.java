package io.ctsync.sink.runtime;

import io.ctsync.common.Deadline;
import io.ctsync.common.check.Finding;
import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.wire.ControlMessage;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.connection.Dialects;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.layout.publication.PublicationLayout;
import io.ctsync.sink.layout.table.BadRecordHandler;
import io.ctsync.sink.layout.table.Generations;
import io.ctsync.sink.layout.table.Sweeper;
import io.ctsync.sink.layout.table.TableLayout;
import io.ctsync.sink.metrics.SinkMetrics;
import io.ctsync.sink.model.DecodedRecord;
import io.ctsync.sink.model.RecordShape;
import io.ctsync.sink.schema.DestinationTables;
import io.ctsync.sink.schema.ProcedureFinder;
import io.ctsync.sink.state.StateTables;
import io.ctsync.sink.state.SyncLog;
import io.ctsync.sink.state.UnitOfWork;
import io.ctsync.sink.write.ChangeRouter;
import io.ctsync.sink.write.CopyTracker;
import io.ctsync.sink.write.OffsetCommitter;
import io.ctsync.sink.write.PartitionOffsets;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.jspecify.annotations.Nullable;

/** Hands each record of a batch to its layout, over one connection. */
public final class BatchWriter implements AutoCloseable {
    private final SinkConfig config;
    private final Dialect dialect;
    private final UnitOfWork work;
    private final StateTables state;
    private final SyncLog log;
    private final DestinationTables destinationTables;
    private final SinkMetrics metrics;

    /** Other tasks mark and mend tables too, so the metric is read from the destination. */
    private final Deadline nextCount = new Deadline(System::nanoTime, Duration.ofMinutes(1));

    private final PartitionOffsets partitionOffsets;
    private final Sweeper sweeper;
    private final BadRecordHandler tables;
    private final PublicationLayout publications;

    private BatchWriter(
            SinkConfig config,
            Dialect dialect,
            PartitionOffsets partitionOffsets,
            SinkMetrics metrics,
            @Nullable ErrantRecordReporter deadLetters) {
        this.config = config;
        this.metrics = metrics;
        this.dialect = dialect;
        this.partitionOffsets = partitionOffsets;
        this.work = new UnitOfWork(dialect);
        this.state = new StateTables(dialect, config);
        this.log = new SyncLog(dialect, config, metrics::committed);
        this.destinationTables = new DestinationTables(dialect, config, work, state, log);
        ChangeRouter router = new ChangeRouter(config, dialect, destinationTables);
        CopyTracker copies = new CopyTracker(dialect, config, state.copies(), state.replicas(), log);
        OffsetCommitter committer =
                new OffsetCommitter(work, state.offsets(), partitionOffsets, log, dialect.letsOthersCommit());
        this.sweeper = new Sweeper(config, work, state.offsets(), destinationTables, copies);
        Generations generations =
                new Generations(config, work, state.lineage(), copies, sweeper, metrics.logThrottle());
        TableLayout layout = new TableLayout(router, work, state.lineage(), generations, committer, metrics);
        this.tables = new BadRecordHandler(config, work, destinationTables, layout, deadLetters);
        this.publications = new PublicationLayout(router, work, state, copies, committer, metrics);
    }

    public static BatchWriter open(
            SinkConfig config,
            PartitionOffsets partitionOffsets,
            SinkMetrics metrics,
            @Nullable ErrantRecordReporter deadLetters)
            throws SQLException {
        Dialect dialect = Dialects.connect(config, Endpoint.LOGIN_SECONDS);
        try {
            // A procedure can be dropped after the config was validated.
            Finding.requireNoProblem(new ProcedureFinder(dialect, config).findings());
            BatchWriter writer = new BatchWriter(config, dialect, partitionOffsets, metrics, deadLetters);
            writer.ensureState(List.of());
            return writer;
        } catch (SQLException | RuntimeException e) {
            dialect.close();
            throw e;
        }
    }

    public void seek(Set<TopicPartition> unknown, List<DecodedRecord> batch) throws SQLException {
        if (!unknown.isEmpty()) {
            sweeper.wake();

            work.run(() -> partitionOffsets.learn(
                    unknown, state.exist() ? state.offsets().read(unknown) : Map.of(), batch));
        }
    }

    public void write(List<DecodedRecord> batch) throws SQLException {
        seek(partitionOffsets.unknown(batch), batch);
        boolean hasState = ensureState(batch);
        Set<TopicPartition> ofPublications = new HashSet<>(publications.partitions());
        for (DecodedRecord event : batch) {
            if (event.sequenceNumber() != null
                    || partitionOffsets.progress(event.partition()).sequenceNumber() != null) {
                ofPublications.add(event.partition());
            }
        }
        // The partition decides, or the table layout would commit a stray record's offset past an unapplied window.
        List<DecodedRecord> loose = batch.stream()
                .filter(event -> !ofPublications.contains(event.partition()))
                .toList();
        partitionOffsets.warnOfSkips(loose);
        for (List<DecodedRecord> transaction : bounded(hasState ? loose : List.of())) {
            tables.write(transaction);
        }
        Map<TopicPartition, List<DecodedRecord>> published = batch.stream()
                .filter(event ->
                        ofPublications.contains(event.partition()) && !partitionOffsets.isRewinding(event.partition()))
                .collect(Collectors.groupingBy(DecodedRecord::partition));
        for (Map.Entry<TopicPartition, List<DecodedRecord>> events : published.entrySet()) {
            publications.write(events.getKey(), events.getValue());
        }
        if (hasState) {
            sweeper.run();
        }
        if (hasState && !batch.isEmpty()) {
            log.prune(work);
        }
        if (hasState && nextCount.hasPassed()) {
            metrics.needingCopy(work.get(state.replicas()::countNeedingCopy));
            nextCount.restart();
        }
        partitionOffsets.batchDone();
    }

    /**
     * Creates the sink's own tables once a record needs them, which is when it can tell whether it was pointed at its source.
     *
     * @return whether they exist
     */
    private boolean ensureState(List<DecodedRecord> batch) throws SQLException {

        if (!state.areEnsured()) {
            work.run(() -> {
                if (batch.stream().anyMatch(BatchWriter::needsState) || state.exist()) {
                    destinationTables.requireNoSource(batch.stream()
                            .flatMap(event -> Stream.ofNullable(event.change()))
                            .map(RecordShape::of)
                            .distinct()
                            .toList());
                    state.ensure();
                }
            });
        }
        return state.areEnsured();
    }

    private static boolean needsState(DecodedRecord event) {
        return event.failure() != null
                || (event.change() != null && !(event.change().notice() instanceof ControlMessage.Resumed));
    }

    public boolean awaitsSweep() {
        return state.areEnsured() && sweeper.isWaiting();
    }

    /** Makes the next call use the connection. A restore ends it, which an idle sink would otherwise never learn. */
    public void probe() {
        sweeper.wake();
        nextCount.expire();
    }

    private List<List<DecodedRecord>> bounded(List<DecodedRecord> events) {
        long limit = config.getLong(SinkConfig.BATCH_BYTES);
        List<List<DecodedRecord>> parts = new ArrayList<>();
        long bytes = 0;
        int from = 0;
        for (int i = 0; i < events.size(); i++) {
            bytes += events.get(i).bytes();
            if (bytes >= limit || i == events.size() - 1) {
                parts.add(events.subList(from, i + 1));
                from = i + 1;
                bytes = 0;
            }
        }
        return parts;
    }

    /** Whether any of these partitions is a publication's, of which this connection may hold staged records. */
    public boolean holdsAny(Collection<TopicPartition> partitions) {
        return partitions.stream().anyMatch(publications.partitions()::contains);
    }

    /** What was held back for a checkpoint goes with the connection, so those partitions must be read again. */
    @Override
    public void close() {
        dialect.close();
        partitionOffsets.reread(publications.partitions());
    }
}
