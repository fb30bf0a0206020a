package io.ctsync.testkit.emulator.store;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.Variant;
import io.ctsync.testkit.emulator.types.Collation;
import io.ctsync.testkit.emulator.types.Family;
import io.ctsync.testkit.emulator.types.Ordering;
import io.ctsync.testkit.emulator.types.Temporals;
import io.ctsync.testkit.emulator.types.Types;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.h2.util.HasSQL;
import org.h2.value.Value;
import org.h2.value.ValueBigint;
import org.h2.value.ValueDouble;
import org.h2.value.ValueNull;
import org.h2.value.ValueNumeric;
import org.h2.value.ValueUuid;
import org.h2.value.ValueVarchar;
import org.jspecify.annotations.Nullable;

/**
 * How H2 holds each SQL Server type, chosen so that H2's order and equality are SQL Server's. What no H2 type orders
 * correctly becomes a string whose first character tells {@link TaggedCompareMode} how to compare it.
 */
public final class Encoding {
    static final char BINARY_TAG = 1;
    static final char VARIANT_TAG = 2;
    static final char OFFSET_TAG = 3;
    static final char FIRST_COLLATION_TAG = 33;
    /** The tag and the instant, which is all of a datetimeoffset that is compared. */
    static final int INSTANT_END = 17;

    private Encoding() {}

    public static String sqlType(DataType type) {
        return switch (Family.of(type)) {
            case INTEGER -> "BIGINT";
            case EXACT -> "NUMERIC(80," + Types.scale(type) + ")";
            case APPROXIMATE -> "DOUBLE PRECISION";
            case GUID -> "UUID";
            case TEMPORAL -> type.kind() == Kind.DATETIMEOFFSET ? "VARCHAR" : "BIGINT";
            default -> "VARCHAR";
        };
    }

    public static String literal(@Nullable Object value, DataType type) {
        return "CAST(" + encode(value, type).getSQL(HasSQL.DEFAULT_SQL_FLAGS) + " AS " + sqlType(type) + ")";
    }

    static Value encode(@Nullable Object value, DataType type) {
        if (value == null) {
            return ValueNull.INSTANCE;
        }
        return switch (Family.of(type)) {
            case INTEGER -> ValueBigint.get(value instanceof Boolean bit ? (bit ? 1 : 0) : (Long) value);
            case EXACT -> ValueNumeric.get((BigDecimal) value);
            case APPROXIMATE -> ValueDouble.get((Double) value);
            case CHARACTER, DOCUMENT ->
                tagged((char) (FIRST_COLLATION_TAG + Collation.of(type).id()), (String) value);
            case BINARY, CLR -> tagged(BINARY_TAG, new String((byte[]) value, StandardCharsets.ISO_8859_1));
            case GUID -> ValueUuid.get(Ordering.sortable((UUID) value));
            case VARIANT -> tagged(VARIANT_TAG, variantText((Variant) value));
            case TEMPORAL -> {
                OffsetDateTime time = Temporals.widen(value);
                int offset = time.getOffset().getTotalSeconds();
                long ticks = Temporals.ticks(time.toLocalDateTime()) - offset * 10_000_000L;
                yield type.kind() == Kind.DATETIMEOFFSET
                        ? tagged(OFFSET_TAG, HexFormat.of().toHexDigits(ticks ^ Long.MIN_VALUE) + offset)
                        : ValueBigint.get(ticks);
            }
        };
    }

    private static Value tagged(char tag, String text) {
        return ValueVarchar.get(tag + text);
    }

    static @Nullable Object decode(Value value, DataType type) {
        return value == ValueNull.INSTANCE ? null : decodePresent(value, type);
    }

    static Object[] decode(Value[] row, List<DataType> types) {
        Object[] values = new Object[types.size()];
        Arrays.setAll(values, i -> decode(row[i], types.get(i)));
        return values;
    }

    private static Object decodePresent(Value value, DataType type) {
        return switch (Family.of(type)) {
            case INTEGER -> type.kind() == Kind.BIT ? (Object) (value.getLong() != 0) : (Object) value.getLong();
            case EXACT -> value.getBigDecimal().setScale(Types.scale(type), RoundingMode.HALF_UP);
            case APPROXIMATE -> value.getDouble();
            case CHARACTER, DOCUMENT -> value.getString().substring(1);
            case BINARY, CLR -> value.getString().substring(1).getBytes(StandardCharsets.ISO_8859_1);
            case GUID ->
                Ordering.fromSortable(
                        value.convertToUuid().getHigh(), value.convertToUuid().getLow());
            case VARIANT -> variant(value.getString());
            case TEMPORAL ->
                switch (type.kind()) {
                    case DATE -> Temporals.ofTicks(value.getLong()).toLocalDate();
                    case TIME -> Temporals.ofTicks(value.getLong()).toLocalTime();
                    case DATETIMEOFFSET -> offsetTime(value.getString());
                    default -> Temporals.ofTicks(value.getLong());
                };
        };
    }

    private static OffsetDateTime offsetTime(String text) {
        return Temporals.ofTicks(HexFormat.fromHexDigitsToLong(text, 1, INSTANT_END) ^ Long.MIN_VALUE)
                .atOffset(ZoneOffset.UTC)
                .withOffsetSameInstant(ZoneOffset.ofTotalSeconds(Integer.parseInt(text.substring(INSTANT_END))));
    }

    private static String variantText(Variant variant) {
        DataType type = variant.type();
        return type.kind() + " " + type.length() + " " + type.precision() + " " + type.scale() + " "
                + Objects.requireNonNullElse(type.collation(), "") + " "
                + encode(variant.value(), type).getString();
    }

    static Variant variant(String text) {
        String[] parts = text.substring(1).split(" ", 6);
        DataType type = new DataType(
                Kind.valueOf(parts[0]),
                Integer.parseInt(parts[1]),
                Integer.parseInt(parts[2]),
                Integer.parseInt(parts[3]),
                parts[4].isEmpty() ? null : parts[4]);
        return new Variant(type, decodePresent(ValueVarchar.get(parts[5]), type));
    }
}
