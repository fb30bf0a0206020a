package io.ctsync.avro.codec;

import io.ctsync.avro.schema.ConnectSchemas;
import io.ctsync.avro.schema.ConnectSchemas.Use;
import io.ctsync.avro.schema.Logical;
import io.ctsync.avro.schema.Mapping;
import io.ctsync.avro.schema.Names;
import io.ctsync.common.wire.Structs;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema.Type;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Compiles an Avro schema to a Connect schema and a reader of its values. */
public final class Readers {
    public record Typed(Schema schema, ValueReader reader) {}

    /** A record whose fields are being compiled, and the places where they refer to it. */
    private record Open(ValueReader[] readers, Map<SchemaBuilder, Use> references) {}

    private record Seen(String name, Use use) {}

    private final Mapping mapping;
    private final Map<String, Open> open = new HashMap<>();
    private final Map<Seen, Typed> records = new HashMap<>();

    private Readers(Mapping mapping) {
        this.mapping = mapping;
    }

    public static Typed of(org.apache.avro.Schema avro, @Nullable Integer version, Mapping mapping) {
        Typed typed = new Readers(mapping).compile(avro, new Use(false, null, version));
        // Confluent's format leaves out the length where the whole record is bytes.
        return avro.getType() == Type.BYTES
                ? new Typed(typed.schema(), binary(typed.schema(), in -> in.fixed(in.remaining())))
                : typed;
    }

    private Typed compile(org.apache.avro.Schema avro, Use use) {
        return switch (avro.getType()) {
            case RECORD -> record(avro, use);
            case UNION -> union(avro, use);
            case MAP -> map(avro, use, new Typed(Schema.STRING_SCHEMA, Input::string), avro.getValueType());
            case ARRAY -> array(avro, use);
            default -> {
                Schema schema = build(SchemaBuilder.type(ConnectSchemas.typeOf(avro)), avro, use);
                yield new Typed(schema, scalar(schema, avro));
            }
        };
    }

    private Schema build(SchemaBuilder builder, org.apache.avro.Schema avro, Use use) {
        return ConnectSchemas.describe(builder, avro, use, mapping).build();
    }

    private static ValueReader scalar(Schema schema, org.apache.avro.Schema avro) {
        return switch (avro.getType()) {
            case BOOLEAN -> Input::bool;
            case INT -> integer(schema);
            case LONG ->
                Logical.of(schema) == Logical.TIMESTAMP
                        ? in -> new java.util.Date(in.decoder.readLong())
                        : in -> in.decoder.readLong();
            case FLOAT -> in -> in.decoder.readFloat();
            case DOUBLE -> in -> in.decoder.readDouble();
            case STRING -> new StringReader();
            case ENUM ->
                in -> avro.getEnumSymbols()
                        .get(in.between(0, avro.getEnumSymbols().size() - 1));
            case FIXED -> binary(schema, in -> in.fixed(avro.getFixedSize()));
            default -> binary(schema, Input::bytes);
        };
    }

    private static ValueReader integer(Schema schema) {
        return switch (schema.type()) {
            case INT8 -> in -> (byte) in.between(Byte.MIN_VALUE, Byte.MAX_VALUE);
            case INT16 -> in -> (short) in.between(Short.MIN_VALUE, Short.MAX_VALUE);
            default ->
                switch (Logical.of(schema)) {
                    case DATE -> in -> Date.toLogical(schema, in.decoder.readInt());
                    case TIME -> in -> Time.toLogical(schema, in.decoder.readInt());
                    default -> in -> in.decoder.readInt();
                };
        };
    }

    private static ValueReader binary(Schema schema, ValueReader bytes) {
        if (Logical.of(schema) != Logical.DECIMAL) {
            return in -> ByteBuffer.wrap((byte[]) bytes.read(in));
        }
        int scale = Logical.scale(schema);
        return in -> {
            try {
                return new BigDecimal(new BigInteger((byte[]) bytes.read(in)), scale);
            } catch (NumberFormatException e) {
                throw new DataException("a decimal has no bytes", e);
            }
        };
    }

    private Typed array(org.apache.avro.Schema avro, Use use) {
        org.apache.avro.Schema element = avro.getElementType();
        if (Names.isMapEntry(element)) {
            Typed key = compile(element.getField("key").schema(), Use.REQUIRED);
            return map(avro, use, key, element.getField("value").schema());
        }
        Typed item = compile(element, Use.REQUIRED);
        return new Typed(build(SchemaBuilder.array(item.schema()), avro, use), in -> in.list(item.reader()));
    }

    private Typed map(org.apache.avro.Schema avro, Use use, Typed key, org.apache.avro.Schema valueType) {
        Typed value = compile(valueType, Use.REQUIRED);
        return new Typed(
                build(SchemaBuilder.map(key.schema(), value.schema()), avro, use),
                in -> in.map(key.reader(), value.reader()));
    }

    private Typed union(org.apache.avro.Schema avro, Use use) {
        List<org.apache.avro.Schema> types = avro.getTypes();
        if (types.size() == 1 || (types.size() == 2 && avro.isNullable())) {
            org.apache.avro.Schema type = types.size() == 1 ? types.get(0) : Names.withoutNull(avro);
            Typed only = compile(type, avro.isNullable() ? Use.OPTIONAL : Use.REQUIRED);
            ValueReader reader = only.reader();
            int present = types.indexOf(type);
            int last = types.size() - 1;
            return new Typed(only.schema(), in -> in.between(0, last) == present ? reader.read(in) : null);
        }
        SchemaBuilder builder = SchemaBuilder.struct();
        Field[] fields = new Field[types.size()];
        ValueReader[] readers = new ValueReader[types.size()];
        for (int i = 0; i < types.size(); i++) {
            if (!types.get(i).isNullable()) {
                String name = mapping.enhanced()
                        ? types.get(i).getFullName()
                        : types.get(i).getName();
                Typed branch = compile(types.get(i), Use.OPTIONAL);
                fields[i] = builder.field(name, branch.schema()).field(name);
                readers[i] = branch.reader();
            }
        }
        Schema schema = build(builder, avro, new Use(avro.isNullable(), use.fieldDefault(), use.version()));
        return new Typed(schema, in -> {
            int branch = in.between(0, fields.length - 1);
            return fields[branch] == null ? null : new Struct(schema).put(fields[branch], readers[branch].read(in));
        });
    }

    private Typed record(org.apache.avro.Schema avro, Use use) {
        Open outer = open.get(avro.getFullName());
        if (outer != null) {
            // Only a builder can be used before its fields are known.
            SchemaBuilder reference = SchemaBuilder.struct();
            outer.references().put(reference, use);
            ValueReader reader = struct(reference, outer.readers());
            return new Typed(reference, in -> in.nested(reader));
        }
        Seen seen = new Seen(avro.getFullName(), use);
        Typed typed = records.get(seen);
        if (typed == null) {
            typed = newRecord(avro, use);
            records.put(seen, typed);
        }
        return typed;
    }

    private Typed newRecord(org.apache.avro.Schema avro, Use use) {
        int size = avro.getFields().size();
        Open record = new Open(new ValueReader[size], new IdentityHashMap<>());
        open.put(avro.getFullName(), record);
        SchemaBuilder builder = SchemaBuilder.struct();
        for (org.apache.avro.Schema.Field field : avro.getFields()) {
            Typed typed = compile(field.schema(), new Use(false, defaultOf(field), null));
            builder.field(field.name(), typed.schema());
            record.readers()[field.pos()] = typed.reader();
        }
        open.remove(avro.getFullName());
        record.references().forEach((reference, place) -> {
            builder.fields().forEach(field -> reference.field(field.name(), field.schema()));
            ConnectSchemas.describe(reference, avro, place, mapping);
        });
        Schema schema = build(builder, avro, use);
        return new Typed(schema, struct(schema, record.readers()));
    }

    /** The array may be filled later, as for a type that contains itself. */
    private static ValueReader struct(Schema schema, ValueReader[] readers) {
        return in -> {
            @Nullable Object[] values = new Object[readers.length];
            for (int i = 0; i < values.length; i++) {
                values[i] = readers[i].read(in);
            }
            return Structs.of(schema, values);
        };
    }

    private static @Nullable Object defaultOf(org.apache.avro.Schema.Field field) {
        try {
            return field.defaultVal();
        } catch (RuntimeException ofAnotherType) {
            return null;
        }
    }
}
