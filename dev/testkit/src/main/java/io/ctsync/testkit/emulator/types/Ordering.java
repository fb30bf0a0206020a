package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.Variant;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** SQL Server's order and equality of values. */
public final class Ordering {
    private static final List<Family> VARIANT_FAMILIES =
            List.of(Family.GUID, Family.BINARY, Family.CHARACTER, Family.EXACT, Family.APPROXIMATE, Family.TEMPORAL);

    private Ordering() {}

    /** Both values belong to the type's family. */
    public static int compare(Object a, Object b, DataType type) {
        return switch (Family.of(type)) {
            case INTEGER, EXACT, APPROXIMATE -> Numbers.exact(a).compareTo(Numbers.exact(b));
            case CHARACTER, DOCUMENT -> Collation.of(type).compare((String) a, (String) b);
            case TEMPORAL -> OffsetDateTime.timeLineOrder().compare(Temporals.widen(a), Temporals.widen(b));
            case BINARY, CLR ->
                Arrays.compareUnsigned((byte[]) a, 0, unpadded((byte[]) a), (byte[]) b, 0, unpadded((byte[]) b));
            case GUID -> {
                UUID left = sortable((UUID) a);
                UUID right = sortable((UUID) b);
                int high = Long.compareUnsigned(left.getMostSignificantBits(), right.getMostSignificantBits());
                yield high != 0
                        ? high
                        : Long.compareUnsigned(left.getLeastSignificantBits(), right.getLeastSignificantBits());
            }
            case VARIANT -> compareVariants((Variant) a, (Variant) b);
        };
    }

    private static int compareVariants(Variant a, Variant b) {
        int order = rank(a) - rank(b);
        if (order == 0 && Family.CHARACTER.includes(a.type())) {
            order = Collation.of(a.type())
                    .name()
                    .compareTo(Collation.of(b.type()).name());
        }
        return order != 0 ? order : compare(a.value(), b.value(), a.type());
    }

    private static int rank(Variant variant) {
        Family family = Family.of(variant.type());
        return VARIANT_FAMILIES.indexOf(family == Family.INTEGER ? Family.EXACT : family);
    }

    /** An object that equals another value's exactly when SQL Server finds the two values equal. */
    public static Object identity(Object value, DataType type) {
        if (value instanceof String text) {
            return Collation.of(type).fold(Collation.trimPadding(text));
        }
        if (value instanceof byte[] bytes) {
            return ByteBuffer.wrap(bytes, 0, unpadded(bytes));
        }
        if (value instanceof OffsetDateTime time) {
            return time.toInstant();
        }
        if (value instanceof Variant variant) {
            Family family = Family.of(variant.type());
            Object base = family.isNumber()
                    ? Numbers.exact(variant.value()).stripTrailingZeros()
                    : identity(
                            family == Family.TEMPORAL ? Temporals.widen(variant.value()) : variant.value(),
                            variant.type());
            return List.of(rank(variant), Collation.of(variant.type()).name(), base);
        }
        return value;
    }

    /** The length without trailing zero bytes, which comparisons ignore. */
    static int unpadded(byte[] bytes) {
        int length = bytes.length;
        while (length > 0 && bytes[length - 1] == 0) {
            length--;
        }
        return length;
    }

    /** Moves a GUID's bytes so that their unsigned order is SQL Server's: the last group counts most. */
    public static UUID sortable(UUID guid) {
        return new UUID(
                Long.rotateLeft(guid.getLeastSignificantBits(), 16), Long.reverseBytes(guid.getMostSignificantBits()));
    }

    public static UUID fromSortable(long high, long low) {
        return new UUID(Long.reverseBytes(low), Long.rotateRight(high, 16));
    }
}
