package io.ctsync.common.wire;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Makes structs from values that fit by construction. Struct.put checks each value, and a nested struct's again at every
 * level, which costs more than reading the row or decoding it. So they go straight into the struct's array where the worker has it.
 */
public final class Structs {
    private static final @Nullable VarHandle VALUES = findValues();

    private Structs() {}

    /** @param values one per field, in the schema's order */
    public static Struct of(Schema schema, @Nullable Object... values) {
        if (!isQuick()) {
            return checked(schema, values);
        }
        Struct struct = new Struct(schema);
        Object[] slots = (Object[]) requireNonNull(VALUES).get(struct);
        System.arraycopy(values, 0, slots, 0, slots.length);
        return struct;
    }

    static boolean isQuick() {
        return VALUES != null;
    }

    static Struct checked(Schema schema, @Nullable Object... values) {
        Struct struct = new Struct(schema);
        schema.fields().forEach(field -> struct.put(field, values[field.index()]));
        return struct;
    }

    /** Null unless a trial shows that Struct keeps its values as we expect. */
    private static @Nullable VarHandle findValues() {
        try {
            VarHandle values = MethodHandles.privateLookupIn(Struct.class, MethodHandles.lookup())
                    .findVarHandle(Struct.class, "values", Object[].class);
            Object[] trial = {"first", "second", "third", "fourth"};
            return Arrays.equals((Object[]) values.get(checked(ControlRecord.KEY_SCHEMA, trial)), trial)
                    ? values
                    : null;
        } catch (ReflectiveOperationException | RuntimeException e) {
            LoggerFactory.getLogger(Structs.class)
                    .info("Making and reading records is slower on this worker: {}", e.toString());
            return null;
        }
    }
}
