package io.ctsync.sink.runtime;

import io.ctsync.common.monitor.LogThrottle;
import io.ctsync.common.wire.ControlMessage;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.layout.publication.Publication;
import io.ctsync.sink.layout.publication.StageNumbers;
import io.ctsync.sink.layout.table.BadRecordHandler;
import io.ctsync.sink.layout.table.Sweeper;
import io.ctsync.sink.layout.table.TableLayout;
import io.ctsync.sink.metrics.SinkMetrics;
import io.ctsync.sink.model.DecodedRecord;
import io.ctsync.sink.model.RecordShape;
import io.ctsync.sink.state.PartitionProgress;
import io.ctsync.sink.state.StateTables;
import io.ctsync.sink.write.Destination;
import io.ctsync.sink.write.PartitionOffsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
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
    private final Destination destination;
    private final PartitionOffsets partitionOffsets;
    private final SinkMetrics metrics;
    private final Sweeper sweeper;
    private final BadRecordHandler tables;
    private final Map<TopicPartition, Publication> publications = new HashMap<>();
    private final StageNumbers stageNumbers = new StageNumbers();

    private BatchWriter(
            Destination destination,
            PartitionOffsets partitionOffsets,
            SinkMetrics metrics,
            @Nullable ErrantRecordReporter deadLetters) {
        this.destination = destination;
        this.partitionOffsets = partitionOffsets;
        this.metrics = metrics;
        this.sweeper = new Sweeper(destination);
        this.tables =
                new BadRecordHandler(destination, new TableLayout(destination, partitionOffsets, sweeper), deadLetters);
    }

    public static BatchWriter open(
            SinkConfig config,
            PartitionOffsets partitionOffsets,
            SinkMetrics metrics,
            LogThrottle logThrottle,
            @Nullable ErrantRecordReporter deadLetters)
            throws SQLException {
        return new BatchWriter(Destination.open(config, metrics, logThrottle), partitionOffsets, metrics, deadLetters);
    }

    public void seek(Set<TopicPartition> unknown, List<DecodedRecord> batch) throws SQLException {
        if (!unknown.isEmpty()) {
            sweeper.wake();

            destination
                    .work()
                    .run(() -> partitionOffsets.learn(
                            destination.state().exist()
                                    ? destination.offsets().read(unknown)
                                    : unknown.stream()
                                            .collect(Collectors.toMap(
                                                    partition -> partition, partition -> PartitionProgress.NONE)),
                            batch));
        }
    }

    public void write(List<DecodedRecord> batch) throws SQLException {
        seek(partitionOffsets.unknown(batch), batch);
        boolean hasState = ensureState(batch);
        Set<TopicPartition> ofPublications = new HashSet<>(publications.keySet());
        for (DecodedRecord event : batch) {
            if (event.sequenceNumber() != null
                    || partitionOffsets.progress(event.partition()).sequenceNumber() != null) {
                ofPublications.add(event.partition());
            }
        }
        // The partition decides: the table layout would commit a stray record's
        // offset, past a window that isn't applied.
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
            publications
                    .computeIfAbsent(
                            events.getKey(),
                            partition ->
                                    new Publication(destination, partitionOffsets, partition, stageNumbers, metrics))
                    .accept(events.getValue());
        }
        if (hasState) {
            sweeper.run();
        }
        partitionOffsets.batchDone();
    }

    /**
     * Creates the sink's own tables once a record needs them, which is when it can tell whether it was pointed at its source.
     *
     * @return whether they exist
     */
    private boolean ensureState(List<DecodedRecord> batch) throws SQLException {
        StateTables state = destination.state();
        if (!state.areEnsured()) {
            destination.work().run(() -> {
                if (batch.stream().anyMatch(BatchWriter::needsState) || state.exist()) {
                    destination
                            .destinationTables()
                            .requireNoSource(batch.stream()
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
        return destination.state().areEnsured() && sweeper.isWaiting();
    }

    /** Makes the next call use the connection. A restore ends it, which an idle sink would otherwise never learn. */
    public void probe() {
        sweeper.wake();
    }

    private List<List<DecodedRecord>> bounded(List<DecodedRecord> events) {
        long limit = destination.config().getLong(SinkConfig.BATCH_BYTES);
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
        return partitions.stream().anyMatch(publications::containsKey);
    }

    /** What was held back for a checkpoint goes with the connection, so those partitions must be read again. */
    @Override
    public void close() {
        destination.dialect().close();
        partitionOffsets.reread(publications.keySet());
    }
}
