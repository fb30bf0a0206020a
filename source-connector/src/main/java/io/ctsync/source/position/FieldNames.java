package io.ctsync.source.position;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.SqlType;
import io.ctsync.common.types.Encoding;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.data.Schema;

/** Gives columns field names that are legal in Avro, distinct, and BACKWARD compatible with the previous schema. */
final class FieldNames {
    private static final List<Schema.Type> PROMOTIONS =
            List.of(Schema.Type.INT16, Schema.Type.INT32, Schema.Type.INT64, Schema.Type.FLOAT32, Schema.Type.FLOAT64);

    private FieldNames() {}

    static List<SentDefinition.Entry> assign(
            List<SentDefinition.Entry> previous,
            Map<String, SqlType> previousTypes,
            List<Column> columns,
            Encoding encoding) {
        Map<Integer, SentDefinition.Entry> previousById = new HashMap<>();
        for (SentDefinition.Entry entry : previous) {

            previousById.put(entry.id(), entry);
        }
        Map<Integer, String> fields = new HashMap<>();
        for (Column column : columns) {
            SentDefinition.Entry before = previousById.get(column.id());
            // A key field keeps its name even through a rename, since the key's schema picks the partition.
            if (before != null
                    && (column.isKey()
                            || before.name()
                                    .equals(SentDefinition.Entry.of(column, "").name()))
                    && reads(encoding, column.type(), before.type())) {
                fields.put(column.id(), before.field());
            }
        }
        Set<String> taken = new HashSet<>(fields.values());
        // Names that are legal as they are get the first pick.
        for (Column column : columns.stream()
                .sorted(Comparator.comparing(c -> !AvroNames.legal(c.name()).equals(c.name())))
                .toList()) {
            if (!fields.containsKey(column.id())) {
                String field = AvroNames.legal(column.name());
                while (taken.contains(field)
                        || !reads(encoding, column.type(), previousTypes.getOrDefault(field, column.type()))) {
                    field += "_" + column.id();
                }
                taken.add(field);
                fields.put(column.id(), field);
            }
        }
        return columns.stream()
                .map(column -> SentDefinition.Entry.of(column, requireNonNull(fields.get(column.id()))))
                .toList();
    }

    /** Whether Avro lets a field of the new type read one of the old. Where not, a new field takes the old one's place. */
    private static boolean reads(Encoding encoding, SqlType now, SqlType before) {
        Schema.Type reader = encoding.codec(now).schema().get().type();
        Schema.Type writer = encoding.codec(before).schema().get().type();
        return reader == writer
                || (PROMOTIONS.contains(writer) && PROMOTIONS.indexOf(reader) > PROMOTIONS.indexOf(writer));
    }
}
