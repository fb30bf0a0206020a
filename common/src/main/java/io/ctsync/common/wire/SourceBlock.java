package io.ctsync.common.wire;

import io.ctsync.common.Version;
import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** The {@code source} field of change and control records: Debezium's fields, then ours. */
public final class SourceBlock {
    public static final int FORMAT = 1;
    public static final String PUBLICATION = "publication";
    static final String DATABASE_ID = "database_id";
    static final String OBJECT_ID = "object_id";

    public static final Schema SCHEMA = SchemaBuilder.struct()
            .name("io.ctsync.Source")
            .field("version", Schema.STRING_SCHEMA)
            .field("connector", Schema.STRING_SCHEMA)
            .field("name", Schema.STRING_SCHEMA)
            .field("ts_ms", Schema.INT64_SCHEMA)
            .field("snapshot", Schema.OPTIONAL_STRING_SCHEMA)
            .field("db", Schema.STRING_SCHEMA)
            .field("schema", Schema.STRING_SCHEMA)
            .field("table", Schema.STRING_SCHEMA)
            .field("format", Schema.INT32_SCHEMA)
            .field("change_version", Schema.OPTIONAL_INT64_SCHEMA)
            .field("as_of_version", Schema.INT64_SCHEMA)
            .field("table_created", Schema.INT64_SCHEMA)
            .field("generation", Schema.INT64_SCHEMA)
            .field("full_copy", Schema.BOOLEAN_SCHEMA)
            .field("definition", Schema.INT64_SCHEMA)
            .field("run", Schema.INT64_SCHEMA)
            .field("run_sequence", Schema.INT64_SCHEMA)
            .field(PUBLICATION, Schema.OPTIONAL_STRING_SCHEMA)
            .field(DATABASE_ID, Schema.OPTIONAL_STRING_SCHEMA)
            .field(OBJECT_ID, Schema.OPTIONAL_INT32_SCHEMA)
            .build();

    private static final String CONNECTOR = "ctsync";

    private SourceBlock() {}

    /** Writes the blocks of one table at one stamp. What they have in common is boxed once. */
    public static final class Writer {
        private static final int TIME = SCHEMA.field("ts_ms").index();
        private static final int SNAPSHOT = SCHEMA.field("snapshot").index();
        private static final int CHANGE_VERSION = SCHEMA.field("change_version").index();
        private static final int SEQUENCE = SCHEMA.field("run_sequence").index();

        private final RecordVersion stamp;
        private final @Nullable Object[] values;

        /** @param publication null in the table layout */
        public Writer(Origin origin, RecordVersion stamp, @Nullable String publication) {
            this.stamp = stamp;
            Struct shared = new Struct(SCHEMA)
                    .put("version", Version.CURRENT)
                    .put("connector", CONNECTOR)
                    .put("name", origin.server())
                    .put("db", origin.database())
                    .put("schema", origin.name().schema())
                    .put("table", origin.name().table())
                    .put("format", FORMAT)
                    .put("as_of_version", stamp.asOf())
                    .put("table_created", stamp.tableCreated())
                    .put("generation", stamp.generation())
                    .put("full_copy", stamp.fullCopy())
                    .put("definition", stamp.definition())
                    .put("run", stamp.run())
                    .put(PUBLICATION, publication)
                    .put(DATABASE_ID, stamp.databaseId())
                    .put(OBJECT_ID, stamp.objectId());
            this.values = SCHEMA.fields().stream().map(shared::get).toArray();
        }

        public RecordVersion stamp() {
            return stamp;
        }

        /** @param changeVersion null where the record stands for no change, as in a copy */
        public Struct write(long sequence, @Nullable Long changeVersion, long timeMs, boolean copy) {
            values[TIME] = timeMs;
            values[SNAPSHOT] = Boolean.toString(copy);
            values[CHANGE_VERSION] = changeVersion;
            values[SEQUENCE] = sequence;
            return Structs.of(SCHEMA, values);
        }
    }

    /** Also reads Debezium's blocks, some of which have no schema name. */
    public static Origin origin(Struct source) {
        return new Origin(
                text(source, "name"), text(source, "db"), new TableName(text(source, "schema"), text(source, "table")));
    }

    /** Null for the records of other connectors. */
    public static @Nullable RecordVersion stamp(Struct source) {
        if (!text(source, "connector").equals(CONNECTOR)) {
            return null;
        }
        requireKnownFormat(source.getInt32("format"));
        return new RecordVersion(
                source.getInt64("table_created"),
                source.getInt64("generation"),
                source.getBoolean("full_copy"),
                source.getInt64("definition"),
                source.getInt64("run"),
                source.getInt64("as_of_version"),
                source.schema().field(DATABASE_ID) == null ? null : source.getString(DATABASE_ID),
                source.schema().field(OBJECT_ID) == null
                        ? 0
                        : Objects.requireNonNullElse(source.getInt32(OBJECT_ID), 0));
    }

    /** Null outside the publication layout. */
    public static @Nullable SequenceNumber sequenceNumber(Struct source) {
        String publication = text(source, "connector").equals(CONNECTOR) ? source.getString(PUBLICATION) : null;
        return publication == null ? null : new SequenceNumber(source.getInt64("run"), source.getInt64("run_sequence"));
    }

    /** Whether it is one of our fields that the records of one table and snapshot have in common. */
    static boolean isSteady(String field) {
        return SCHEMA.field(field) != null
                && !Set.of("version", "ts_ms", "snapshot", "change_version", "run_sequence")
                        .contains(field);
    }

    static void requireKnownFormat(int format) {
        if (format > FORMAT) {
            throw new DataException("The record has format " + format + ", and this release reads up to " + FORMAT
                    + ". Upgrade the ctsync plugin on this worker.");
        }
    }

    private static String text(Struct source, String field) {
        return source.schema().field(field) == null ? "" : Objects.toString(source.get(field), "");
    }
}
