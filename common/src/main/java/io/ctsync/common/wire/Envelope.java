package io.ctsync.common.wire;

import java.time.Instant;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Debezium's envelope. */
public final class Envelope {
    public static final String BEFORE = "before";
    public static final String AFTER = "after";
    public static final String SOURCE = "source";
    public static final String OP = "op";

    public static final String READ = "r";
    public static final String CREATE = "c";
    public static final String UPDATE = "u";
    public static final String DELETE = "d";

    private static final Schema TRANSACTION = SchemaBuilder.struct()
            .name("event.block")
            .version(1)
            .optional()
            .field("id", Schema.STRING_SCHEMA)
            .field("total_order", Schema.INT64_SCHEMA)
            .field("data_collection_order", Schema.INT64_SCHEMA)
            .build();

    private Envelope() {}

    public static Schema schema(String namespace, Schema row) {
        return SchemaBuilder.struct()
                .name(namespace + ".Envelope")
                .field(BEFORE, row)
                .field(AFTER, row)
                .field(SOURCE, SourceBlock.SCHEMA)
                .field("transaction", TRANSACTION)
                .field(OP, Schema.STRING_SCHEMA)
                .field("ts_ms", Schema.OPTIONAL_INT64_SCHEMA)
                .field("ts_us", Schema.OPTIONAL_INT64_SCHEMA)
                .field("ts_ns", Schema.OPTIONAL_INT64_SCHEMA)
                .build();
    }

    public static Struct write(Schema schema, String op, Struct row, Struct source, Instant now) {
        long nanos = now.getEpochSecond() * 1_000_000_000 + now.getNano();
        boolean delete = op.equals(DELETE);
        Struct before = delete ? row : null;
        Struct after = delete ? null : row;
        return Structs.of(schema, before, after, source, null, op, nanos / 1_000_000, nanos / 1_000, nanos);
    }

    public static boolean matches(Schema schema) {
        return Stream.of(BEFORE, AFTER, SOURCE)
                        .map(schema::field)
                        .allMatch(field -> field != null && field.schema().type() == Schema.Type.STRUCT)
                && schema.field(OP) != null;
    }
}
