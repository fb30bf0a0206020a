package io.ctsync.sink.dialect;

import io.ctsync.common.model.Kind;
import io.ctsync.common.model.SqlType;
import io.ctsync.common.model.Variant;
import io.ctsync.common.types.ValueText;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.model.Binding;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Turns a value into its exact equal in another type, or refuses. Both databases would round or clip it silently. */
public final class ValueCoercion {
    private static final BigDecimal MONEY_UNITS = BigDecimal.valueOf(10_000);
    private static final int[] NANOS_PER_DIGIT = {
        1_000_000_000, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100
    };
    private static final LocalDateTime FIRST_DATETIME = LocalDate.of(1753, 1, 1).atStartOfDay();
    private static final LocalDateTime FIRST_SMALLDATETIME =
            LocalDate.of(1900, 1, 1).atStartOfDay();
    private static final LocalDateTime LAST_SMALLDATETIME =
            LocalDate.of(2079, 6, 6).atTime(23, 59);

    private ValueCoercion() {}

    /** Like {@link #into}, and it also reads a text as a value of the column's type. */
    public static Object intoColumn(Binding.Bound column, Object value, ToIntFunction<String> length) {
        SqlType type = column.target().type();
        if (!(value instanceof String text) || type.family() == Kind.Family.TEXT) {
            return into(type, value, length);
        }
        Object fitted = into(type, TextValues.read(type, text), length);
        if (column.source().isKey()) {
            TextValues.requireOnlySpelling(column.source(), text, fitted);
        }
        return fitted;
    }

    /** @param length how the destination counts the characters of a text */
    public static Object into(SqlType type, Object value, ToIntFunction<String> length) {
        return switch (type.family()) {
            case BOOLEAN -> value instanceof Boolean ? value : (Object) (whole(value, 0, 1) == 1);
            case INTEGER ->
                switch (type.kind()) {
                    case TINYINT -> whole(value, 0, 255);
                    case SMALLINT -> whole(value, Short.MIN_VALUE, Short.MAX_VALUE);
                    case INT -> whole(value, Integer.MIN_VALUE, Integer.MAX_VALUE);
                    default -> whole(value, Long.MIN_VALUE, Long.MAX_VALUE);
                };
            case DECIMAL -> decimal(type, number(value));
            case FLOAT -> floating(type, value);
            case TEXT -> {
                require(!(value instanceof byte[]), "it is binary");
                String text = ValueText.format(value);
                require(text.length() <= type.size() || length.applyAsInt(text) <= type.size(), "it is too long");
                yield text;
            }
            case BYTES -> {
                require(as(byte[].class, value).length <= type.size(), "it is too long");
                yield value;
            }
            case GUID -> as(UUID.class, value);
            case DATE -> {
                LocalDateTime at = local(value);
                require(at.toLocalTime().equals(LocalTime.MIDNIGHT), "it has a time of day");
                yield at.toLocalDate();
            }
            case TIME -> {
                requireDigits(type, as(LocalTime.class, value).getNano());
                yield value;
            }
            case TIMESTAMP -> timestamp(type, local(value));
            case OFFSET_TIMESTAMP -> {
                requireDigits(type, as(OffsetDateTime.class, value).getNano());
                yield value;
            }
            case VECTOR -> {
                require(
                        as(float[].class, value).length == type.size() || type.size() == SqlType.MAX,
                        "it has other dimensions");
                yield value;
            }
            case VARIANT -> as(Variant.class, value);
        };
    }

    /**
     * Gives a date or a time without a zone the offset that it had. One that a day had twice gets the earlier.
     *
     * @param zone null for a value that needs none
     */
    public static Object inZone(Object value, @Nullable ZoneId zone) {
        if (zone == null) {
            return value;
        }
        LocalDateTime local = local(value);
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
        if (offsets.isEmpty()) {
            throw new ValueDoesNotFitException(
                    "the clocks of " + zone + " skipped that time",
                    "Set " + SinkConfig.TIME_ZONE
                            + " to the source's true zone or to a fixed offset, or give the column a type without a zone");
        }
        return local.atOffset(offsets.get(0));
    }

    private static long whole(Object value, long min, long max) {
        try {
            long whole = value instanceof Long exact ? exact : number(value).longValueExact();
            require(whole >= min && whole <= max, "it is out of range");
            return whole;
        } catch (ArithmeticException e) {
            throw new ValueDoesNotFitException("it has a fraction or is out of range");
        }
    }

    private static BigDecimal decimal(SqlType type, BigDecimal value) {
        if (type.size() == SqlType.MAX) {
            return value;
        }
        require(
                value.scale() <= type.scale() || value.stripTrailingZeros().scale() <= type.scale(),
                "it has too many decimal places");
        BigDecimal scaled = value.setScale(type.scale(), RoundingMode.UNNECESSARY);
        require(scaled.precision() <= type.size(), "it is out of range");
        if (type.kind() == Kind.MONEY || type.kind() == Kind.SMALLMONEY) {
            require(
                    scaled.multiply(MONEY_UNITS).toBigInteger().bitLength()
                            < (type.kind() == Kind.MONEY ? Long.SIZE : Integer.SIZE),
                    "it is out of range");
        }
        return scaled;
    }

    private static Double floating(SqlType type, Object value) {
        double near = value instanceof Double exact ? exact : number(value).doubleValue();
        require(
                value instanceof Double || BigDecimal.valueOf(near).compareTo(number(value)) == 0,
                "it has too many digits");
        require(type.kind() == Kind.FLOAT || Double.compare((float) near, near) == 0, "it has too many digits");
        return near;
    }

    private static LocalDateTime timestamp(SqlType type, LocalDateTime at) {
        requireDigits(type, at.getNano());
        if (type.kind() == Kind.DATETIME) {
            int lastDigit = at.getNano() / 1_000_000 % 10;
            require(
                    lastDigit == 0 || lastDigit == 3 || lastDigit == 7,
                    "it lies between the type's steps of 1/300 second");
            require(!at.isBefore(FIRST_DATETIME), "it is out of range");
        } else if (type.kind() == Kind.SMALLDATETIME) {
            require(at.getSecond() == 0, "it has seconds");
            require(!at.isBefore(FIRST_SMALLDATETIME) && !at.isAfter(LAST_SMALLDATETIME), "it is out of range");
        }
        return at;
    }

    private static BigDecimal number(Object value) {
        if (value instanceof Boolean bit) {
            return bit ? BigDecimal.ONE : BigDecimal.ZERO;
        } else if (value instanceof Long whole) {
            return BigDecimal.valueOf(whole);
        } else if (value instanceof Double floating) {
            require(Double.isFinite(floating), "it is not a finite number");
            return BigDecimal.valueOf(floating);
        }
        return as(BigDecimal.class, value);
    }

    private static LocalDateTime local(Object value) {
        if (value instanceof OffsetDateTime zoned) {
            require(zoned.getOffset().getTotalSeconds() == 0, "it has an offset");
            return zoned.toLocalDateTime();
        }
        return value instanceof LocalDate date ? date.atStartOfDay() : as(LocalDateTime.class, value);
    }

    private static void requireDigits(SqlType type, int nanos) {
        require(nanos % NANOS_PER_DIGIT[type.scale()] == 0, "it has too many fractional digits");
    }

    private static <T> T as(Class<T> expected, Object value) {
        require(expected.isInstance(value), "it is of another kind");
        return expected.cast(value);
    }

    private static void require(boolean condition, String reason) {
        if (!condition) {
            throw new ValueDoesNotFitException(reason);
        }
    }
}
