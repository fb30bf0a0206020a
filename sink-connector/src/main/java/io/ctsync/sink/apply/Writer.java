package io.ctsync.sink.apply;

import io.ctsync.common.monitor.Once;
import io.ctsync.common.record.Notice;
import io.ctsync.sink.SinkConfig;
import io.ctsync.sink.SinkMetrics;
import io.ctsync.sink.copy.Sweeper;
import io.ctsync.sink.publication.Publication;
import io.ctsync.sink.publication.StageNumbers;
import io.ctsync.sink.record.Event;
import io.ctsync.sink.schema.TableKeeper;
import io.ctsync.sink.state.Progress;
import io.ctsync.sink.state.StateTables;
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
public final class Writer implements AutoCloseable {
    private final Destination destination;
    private final Assignment assignment;
    private final SinkMetrics metrics;
    private final Sweeper sweeper;
    private final Triage tables;
    private final Map<TopicPartition, Publication> publications = new HashMap<>();
    private final StageNumbers stageNumbers = new StageNumbers();

    private Writer(
            Destination destination,
            Assignment assignment,
            SinkMetrics metrics,
            @Nullable ErrantRecordReporter deadLetters) {
        this.destination = destination;
        this.assignment = assignment;
        this.metrics = metrics;
        this.sweeper = new Sweeper(destination);
        this.tables = new Triage(destination, new TableLayout(destination, assignment, sweeper), deadLetters);
    }

    public static Writer open(
            SinkConfig config,
            Assignment assignment,
            SinkMetrics metrics,
            Once once,
            @Nullable ErrantRecordReporter deadLetters)
            throws SQLException {
        return new Writer(Destination.open(config, metrics, once), assignment, metrics, deadLetters);
    }

    public void seek(Set<TopicPartition> unknown, List<Event> batch) throws SQLException {
        if (!unknown.isEmpty()) {
            sweeper.wake();

            assignment.learn(
                    destination.state().exist()
                            ? destination.offsets().read(unknown)
                            : unknown.stream()
                                    .collect(Collectors.toMap(partition -> partition, partition -> Progress.NONE)),
                    batch);
            destination.dialect().commit();
        }
    }

    public void write(List<Event> batch) throws SQLException {
        seek(assignment.unknown(batch), batch);
        boolean hasState = ensureState(batch);
        Set<TopicPartition> ofPublications = new HashSet<>(publications.keySet());
        for (Event event : batch) {
            if (event.mark() != null || assignment.progress(event.partition()).mark() != null) {
                ofPublications.add(event.partition());
            }
        }
        // The partition decides: the table layout would commit a stray record's offset, past a window that isn't
        // applied.
        List<Event> loose = batch.stream()
                .filter(event -> !ofPublications.contains(event.partition()))
                .toList();
        assignment.warnOfSkips(loose);
        for (List<Event> transaction : bounded(hasState ? loose : List.of())) {
            tables.write(transaction);
        }
        Map<TopicPartition, List<Event>> published = batch.stream()
                .filter(event ->
                        ofPublications.contains(event.partition()) && !assignment.isRewinding(event.partition()))
                .collect(Collectors.groupingBy(Event::partition));
        for (Map.Entry<TopicPartition, List<Event>> events : published.entrySet()) {
            publications
                    .computeIfAbsent(
                            events.getKey(),
                            partition -> new Publication(destination, assignment, partition, stageNumbers, metrics))
                    .accept(events.getValue());
        }
        if (hasState) {
            sweeper.run();
        }
        assignment.batchDone();
    }

    /**
     * Creates the sink's own tables once a record needs them, which is when it can tell whether it was pointed at its source.
     *
     * @return whether they exist
     */
    private boolean ensureState(List<Event> batch) throws SQLException {
        StateTables state = destination.state();
        if (!state.areEnsured() && (batch.stream().anyMatch(Writer::needsState) || state.exist())) {
            destination
                    .keeper()
                    .requireNoSource(batch.stream()
                            .flatMap(event -> Stream.ofNullable(event.change()))
                            .map(TableKeeper.Shape::of)
                            .distinct()
                            .toList());
            state.ensure();
        } else if (!state.areEnsured()) {
            destination.dialect().commit();
        }
        return state.areEnsured();
    }

    private static boolean needsState(Event event) {
        return event.failure() != null
                || (event.change() != null && !(event.change().notice() instanceof Notice.Resumed));
    }

    public boolean awaitsSweep() {
        return destination.state().areEnsured() && sweeper.isWaiting();
    }

    /** Makes the next call use the connection. A restore ends it, which an idle sink would otherwise never learn. */
    public void probe() {
        sweeper.wake();
    }

    private List<List<Event>> bounded(List<Event> events) {
        long limit = destination.config().getLong(SinkConfig.BATCH_BYTES);
        List<List<Event>> parts = new ArrayList<>();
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

    /** Whether any of these partitions is a publication's, of which this connection may hold records. */
    public boolean holdsAny(Collection<TopicPartition> partitions) {
        return partitions.stream().anyMatch(publications::containsKey);
    }

    /** What was held back for a checkpoint goes with the connection, so those partitions must be read again. */
    @Override
    public void close() {
        destination.dialect().close();
        assignment.reread(publications.keySet());
    }
}
