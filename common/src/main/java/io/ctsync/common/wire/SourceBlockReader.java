package io.ctsync.common.wire;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.model.Origin;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Reads the {@code source} blocks of one schema, ours or Debezium's. Records that share a table or a stamp get one object. */
public final class SourceBlockReader {
    /**
     * @param stamp null for the records of other connectors
     * @param sequenceNumber null outside the publication layout
     */
    public record Source(
            Origin origin,
            @Nullable RecordVersion stamp,
            @Nullable SequenceNumber sequenceNumber,
            @Nullable Long changeVersion,
            long timeMs) {}

    private final List<Field> steady;
    private final @Nullable Object[] lastSteady;
    private final @Nullable Field time;
    private final @Nullable Field changeVersion;
    private final @Nullable Field sequence;
    private @Nullable Source last;

    public SourceBlockReader(Schema schema) {
        this.steady = schema.fields().stream()
                .filter(field -> SourceBlock.isSteady(field.name()))
                .toList();
        this.lastSteady = new Object[steady.size()];
        this.time = schema.field("ts_ms");
        this.changeVersion = schema.field("change_version");
        this.sequence = schema.field("run_sequence");
    }

    public Source read(Struct source) {
        Source known = last;
        for (int i = 0; i < lastSteady.length; i++) {
            Object value = source.get(steady.get(i));
            if (!Objects.equals(value, lastSteady[i])) {
                lastSteady[i] = value;
                known = null;
            }
        }
        if (known == null) {
            // The last block is forgotten first, since reading one of a later format throws.
            last = null;
            known = new Source(
                    SourceBlock.origin(source), SourceBlock.stamp(source), SourceBlock.sequenceNumber(source), null, 0);
            last = known;
        }
        return new Source(
                known.origin(),
                known.stamp(),
                known.sequenceNumber() == null
                        ? null
                        : new SequenceNumber(known.sequenceNumber().run(), (Long) source.get(requireNonNull(sequence))),
                known.stamp() == null ? null : (Long) source.get(requireNonNull(changeVersion)),
                time != null && source.get(time) instanceof Long ms ? ms : Long.MAX_VALUE);
    }
}
