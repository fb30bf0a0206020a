package io.ctsync.e2e.harness;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.common.wire.CopyRequest;
import io.ctsync.sink.cluster.Cluster;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;

/** Topics in memory, for tests that must choose the order of delivery or the moment of a crash. */
public final class Topics {
    private final AvroWire wire = new AvroWire();
    private final SimpleHeaderConverter headerConverter = new SimpleHeaderConverter();
    private final Map<TopicPartition, List<SinkRecord>> partitions = new LinkedHashMap<>();
    private final List<SinkRecord> all = new ArrayList<>();
    private final Map<TopicPartition, Long> ends = new HashMap<>();
    private final List<Map.Entry<Long, CopyRequest>> signals = new CopyOnWriteArrayList<>();
    private final Map<TopicPartition, Long> starts = new HashMap<>();
    private final Map<String, Integer> incarnations = new HashMap<>();
    private final Map<String, Integer> widths = new HashMap<>();
    private volatile long elapsedMs;
    private long tombstoneMs = Cluster.Topic.FOR_EVER;
    private int partitionCount = 3;
    private BiConsumer<SourceRecord, SinkRecord> listener = (sent, received) -> {};

    /** Writes to the signal topic. */
    public void signal(CopyRequest request) {
        signals.add(Map.entry(System.currentTimeMillis(), request));
    }

    /** Each with the time at which it was written. */
    public List<Map.Entry<Long, CopyRequest>> signals() {
        return List.copyOf(signals);
    }

    public void partitions(int count) {
        partitionCount = count;
    }

    /** The listener gets each record as the source made it, and as a sink will receive it. */
    public void onAppend(BiConsumer<SourceRecord, SinkRecord> listener) {
        this.listener = listener;
    }

    public RecordMetadata append(SourceRecord record) {
        String topic = record.topic();
        assertThat(topic).matches("[A-Za-z0-9._-]{1,249}");
        // The source fills its structs without Connect's checks.
        if (record.keySchema() != null) {
            ConnectSchema.validateValue(record.keySchema(), record.key());
        }
        if (record.value() != null) {
            ConnectSchema.validateValue(record.valueSchema(), record.value());
        }
        // A publication names the partition, and needs a subject per record type.
        boolean published = record.kafkaPartition() != null;
        AvroWire.Sent key =
                wire.send(published ? record.keySchema().name() : topic + "-key", record.keySchema(), record.key());
        SchemaAndValue value = wire.send(
                        published ? record.valueSchema().name() : topic + "-value",
                        record.valueSchema(),
                        record.value())
                .received();
        ConnectHeaders headers = new ConnectHeaders();
        record.headers()
                .forEach(header -> headers.add(
                        header.key(),
                        headerConverter.toConnectHeader(
                                topic,
                                header.key(),
                                headerConverter.fromConnectHeader(
                                        topic, header.key(), header.schema(), header.value()))));
        // A control record's key has the database's name, which differs from run to run.
        byte[] hashed = topic.endsWith(".control")
                ? record.key().toString().replaceFirst("db=\\w+", "").getBytes(StandardCharsets.UTF_8)
                : key.bytes();
        int partition = published
                ? record.kafkaPartition()
                : Math.floorMod(org.apache.kafka.common.utils.Utils.murmur2(hashed), partitionCount);
        TopicPartition where = new TopicPartition(topic, partition);
        widths.merge(topic, published ? 1 : partitionCount, Math::max);
        long offset = ends.merge(where, 1L, Long::sum) - 1;
        List<SinkRecord> log = partitions.computeIfAbsent(where, unused -> new ArrayList<>());
        SinkRecord received = new SinkRecord(
                topic,
                partition,
                key.received().schema(),
                key.received().value(),
                value.schema(),
                value.value(),
                offset,
                nowMs() + 1,
                TimestampType.CREATE_TIME,
                headers);
        log.add(received);
        all.add(received);
        listener.accept(record, received);
        return new RecordMetadata(where, offset, 0, received.timestamp(), 0, 0);
    }

    /** The clock of the records' timestamps and of the sinks. Each record takes a millisecond. */
    public long nowMs() {
        return all.size() + elapsedMs;
    }

    public void pass(Duration time) {
        elapsedMs += time.toMillis();
    }

    /** Makes the topics compacted ones, which keep a tombstone for this long. */
    public void keepTombstones(Duration time) {
        tombstoneMs = time.toMillis();
    }

    /** Takes an offset in each partition, as the end of a transaction does. */
    public void appendMarkers() {
        ends.replaceAll((partition, end) -> end + 1);
    }

    Cluster.Topic describe(String topic) {
        return new Cluster.Topic(topic + incarnations.getOrDefault(topic, 0), widths.get(topic), tombstoneMs);
    }

    long start(TopicPartition partition) {
        return starts.getOrDefault(partition, 0L);
    }

    /** Keeps the last record of each key, unless that is a tombstone past its time. */
    public void compact() {
        partitions.values().forEach(log -> {
            Map<String, SinkRecord> last = new HashMap<>();
            log.forEach(record -> last.put(record.key().toString(), record));
            log.removeIf(record -> last.get(record.key().toString()) != record
                    || (record.value() == null && nowMs() - record.timestamp() > tombstoneMs));
        });
    }

    /** Removes the records so far; the offsets go on. */
    public void expire(Predicate<String> topic) {
        partitions.forEach((partition, log) -> {
            if (topic.test(partition.topic())) {
                log.clear();
                starts.put(partition, end(partition));
            }
        });
    }

    /** Like {@link #expire}, and the offsets start again. */
    public void recreate(Predicate<String> topic) {
        expire(topic);
        ends.keySet().removeIf(partition -> topic.test(partition.topic()));
        starts.keySet().removeIf(partition -> topic.test(partition.topic()));
        names().stream().filter(topic).forEach(name -> incarnations.merge(name, 1, Integer::sum));
    }

    public long end(TopicPartition partition) {
        return ends.getOrDefault(partition, 0L);
    }

    /** In the order sent, with tombstones and control records. */
    public List<SinkRecord> all() {
        return List.copyOf(all);
    }

    /** The envelopes of one table. */
    public List<Struct> changes(String table) {
        return all.stream()
                .filter(record ->
                        record.value() != null && record.valueSchema().name().endsWith("Envelope"))
                .map(record -> (Struct) record.value())
                .filter(value -> value.getStruct("source").getString("table").equals(table))
                .toList();
    }

    /** One line per change, such as "u id=1 v=a", without the fields that are null. */
    public List<String> transcript(String table) {
        return changes(table).stream()
                .map(change -> {
                    Struct row = change.getStruct(change.get("after") == null ? "before" : "after");
                    return change.get("op")
                            + row.schema().fields().stream()
                                    .filter(field -> row.get(field) != null)
                                    .map(field -> " " + field.name() + "=" + row.get(field))
                                    .collect(joining());
                })
                .toList();
    }

    /** Whether no publication is in the middle of a cycle. */
    public boolean endAtCheckpoints() {
        return partitions.values().stream()
                .filter(log -> !log.isEmpty())
                .map(log -> (Struct) log.get(log.size() - 1).value())
                .allMatch(last -> last == null
                        || last.schema().field("source") == null
                        || last.getStruct("source").get("publication") == null
                        || isControl(last, "checkpoint"));
    }

    public static boolean isControl(Object value, String type) {
        return value instanceof Struct struct
                && struct.schema().field("type") != null
                && struct.get("type").equals(type);
    }

    public Set<String> names() {
        return partitions.keySet().stream().map(TopicPartition::topic).collect(Collectors.toCollection(TreeSet::new));
    }

    public int schemaVersions(String subject) {
        return wire.versions(subject);
    }

    public List<TopicPartition> partitions() {
        return List.copyOf(partitions.keySet());
    }

    List<SinkRecord> from(TopicPartition partition, long offset) {
        // A consumer that is past the end starts again from the beginning.
        long first = offset > end(partition) ? 0 : offset;
        return partitions.get(partition).stream()
                .filter(record -> record.kafkaOffset() >= first)
                .toList();
    }
}
