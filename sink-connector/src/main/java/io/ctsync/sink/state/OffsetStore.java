package io.ctsync.sink.state;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.ctsync.common.Digest;
import io.ctsync.common.Json;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.record.Mark;
import io.ctsync.common.record.Stamp;
import io.ctsync.sink.dialect.Dialect;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The Kafka offsets that the destination keeps, in the transactions that apply the records. */
public final class OffsetStore {
    private static final int IDS_PER_QUERY = 1000;

    record Stamps(
            @JsonProperty("timestamp") long timestamp,
            @JsonProperty("tables") Map<String, Stamp> tables,
            @JsonProperty("mark") @Nullable Mark mark,
            @JsonProperty("standing") @Nullable Standing standing) {
        static String write(Progress progress) {
            return Json.write(new Stamps(
                    progress.timestamp(),
                    progress.stamps(),
                    progress.mark(),
                    progress.standing().equals(Standing.NOWHERE) ? null : progress.standing()));
        }

        static Progress read(long nextOffset, String json) {
            Stamps stamps = Json.read(json, Stamps.class);
            return new Progress(
                    true,
                    nextOffset,
                    stamps.timestamp(),
                    stamps.tables(),
                    stamps.mark(),
                    Objects.requireNonNullElse(stamps.standing(), Standing.NOWHERE));
        }
    }

    private final SqlSession session;
    private final StateSql sql;
    private final String sink;

    public OffsetStore(Dialect dialect, String schema, String sink) {
        this.session = dialect.session();
        this.sql = new StateSql(dialect.ddl(), schema);
        this.sink = sink;
    }

    public Map<TopicPartition, Progress> read(Collection<TopicPartition> partitions) throws SQLException {
        Map<String, Progress> byId = new HashMap<>();
        for (List<String> ids :
                SqlSession.inGroups(partitions.stream().map(this::id).toList(), IDS_PER_QUERY)) {
            session.forEach(
                    sql.readOffsets(ids.size()),
                    ids,
                    row -> byId.put(row.getString(1), Stamps.read(row.getLong(2), row.getString(3))));
        }
        Map<TopicPartition, Progress> progress = new HashMap<>();
        partitions.forEach(partition -> progress.put(partition, byId.getOrDefault(id(partition), Progress.NONE)));
        return progress;
    }

    /** Fails if another task moved an offset, so that one that lost its partitions can't apply anything twice. */
    public void compareAndSet(Function<TopicPartition, Progress> expected, Map<TopicPartition, Progress> next)
            throws SQLException {
        List<List<Object>> inserts = new ArrayList<>();
        List<List<Object>> updates = new ArrayList<>();
        for (Map.Entry<TopicPartition, Progress> entry : next.entrySet()) {
            Progress before = expected.apply(entry.getKey());
            Progress after = entry.getValue();
            if (before.stored()) {
                updates.add(List.of(after.nextOffset(), Stamps.write(after), id(entry.getKey()), before.nextOffset()));
            } else {
                inserts.add(row(entry.getKey(), after));
            }
        }
        session.updateEach(sql.insertOffset(), inserts);
        if (Arrays.stream(session.updateEach(sql.compareAndSetOffset(), updates))
                .anyMatch(count -> count != 1)) {
            throw Conflict.because("another task moved an offset");
        }
    }

    /** For Connect's offsets API. A null offset forgets the partition.  */
    public void overwrite(Map<TopicPartition, Long> offsets) throws SQLException {
        Map<TopicPartition, Progress> before = read(offsets.keySet());
        session.updateEach(
                sql.deleteOffset(),
                offsets.keySet().stream()
                        .map(partition -> List.of(id(partition)))
                        .toList());
        session.updateEach(
                sql.insertOffset(),
                offsets.entrySet().stream()
                        .filter(offset -> offset.getValue() != null)
                        .map(offset -> row(
                                offset.getKey(),
                                new Progress(
                                        true,
                                        offset.getValue(),
                                        0,
                                        Map.of(),
                                        null,
                                        movedTo(offset.getValue(), requireNonNull(before.get(offset.getKey()))))))
                        .toList());
    }

    private static Standing movedTo(long offset, Progress before) {
        Standing standing = before.standing();
        return offset > before.nextOffset() || standing.equals(Standing.WITHIN_CALL) ? standing.withGap() : standing;
    }

    private List<Object> row(TopicPartition partition, Progress progress) {
        return List.of(
                progress.nextOffset(),
                Stamps.write(progress),
                id(partition),
                sink,
                partition.topic(),
                partition.partition());
    }

    private String id(TopicPartition partition) {
        return Digest.of(32, sink, partition.topic(), partition.partition());
    }
}
