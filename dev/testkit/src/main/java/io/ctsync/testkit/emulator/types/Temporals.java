package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.SqlError;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/** Conversions between the date and time types, with each one's rounding and range. */
public final class Temporals {
    static final LocalDate BASE_DATE = LocalDate.of(1900, 1, 1);
    private static final long TICKS_PER_DAY = 864_000_000_000L;
    private static final long[] NANOS_PER_UNIT = {
        1_000_000_000, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100
    };

    private Temporals() {}

    /** Any date or time value with its missing parts filled in as SQL Server does. */
    public static OffsetDateTime widen(Object value) {
        if (value instanceof LocalDateTime local) {
            return local.atOffset(ZoneOffset.UTC);
        }
        if (value instanceof LocalDate date) {
            return widen(date.atStartOfDay());
        }
        return value instanceof LocalTime time ? widen(BASE_DATE.atTime(time)) : (OffsetDateTime) value;
    }

    static Object convert(Object value, DataType from, DataType to) {
        if (value instanceof String text) {
            return narrow(TemporalText.parse(text, to), to);
        }
        if (Family.of(from).isNumber()) {
            long millis = Numbers.exact(value)
                    .multiply(BigDecimal.valueOf(86_400_000))
                    .longValue();
            return narrow(widen(BASE_DATE).plus(millis, ChronoUnit.MILLIS), to);
        }
        return narrow(widen(value), to);
    }

    public static Object narrow(OffsetDateTime value, DataType to) {
        LocalDateTime local = value.toLocalDateTime();
        return switch (to.kind()) {
            case DATE -> within(local, 1, to).toLocalDate();
            case TIME -> round(local, to.scale()).toLocalTime();
            case DATETIME2 -> within(round(local, to.scale()), 1, to);
            case DATETIME -> within(roundToThreeHundredths(local), 1753, to);
            case SMALLDATETIME -> {
                LocalDateTime minute =
                        roundToThreeHundredths(local).plusSeconds(30).truncatedTo(ChronoUnit.MINUTES);
                if (minute.toLocalDate().isAfter(LocalDate.of(2079, 6, 6))) {
                    throw outOfRange(to);
                }
                yield within(minute, 1900, to);
            }
            default -> {
                OffsetDateTime rounded = within(round(local, to.scale()), 1, to).atOffset(value.getOffset());
                within(rounded.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime(), 1, to);
                yield rounded;
            }
        };
    }

    private static LocalDateTime round(LocalDateTime value, int scale) {
        long unit = NANOS_PER_UNIT[scale];
        long rest = value.getNano() % unit;
        LocalDateTime down = value.minusNanos(rest);
        LocalDateTime rounded = 2 * rest >= unit ? down.plusNanos(unit) : down;
        // The very last instant is cut off rather than rounded out of range.
        return rounded.getYear() > 9999 ? down : rounded;
    }

    private static LocalDateTime roundToThreeHundredths(LocalDateTime value) {
        long steps = (value.getNano() * 3L + 5_000_000) / 10_000_000;
        return value.withNano(0).plusNanos((steps * 100_000 + 1) / 3 * 100);
    }

    private static LocalDateTime within(LocalDateTime value, int firstYear, DataType type) {
        if (value.getYear() < firstYear || value.getYear() > 9999) {
            throw outOfRange(type);
        }
        return value;
    }

    private static SqlError outOfRange(DataType type) {
        return new SqlError(
                242, "The conversion to a " + Types.name(type) + " data type resulted in an out-of-range value.");
    }

    static BigDecimal daysSince1900(LocalDateTime value) {
        return BigDecimal.valueOf(ticks(value) - ticks(BASE_DATE.atStartOfDay()))
                .divide(BigDecimal.valueOf(TICKS_PER_DAY), MathContext.DECIMAL64);
    }

    /** Units of 100 ns since 1970. */
    public static long ticks(LocalDateTime value) {
        return value.toLocalDate().toEpochDay() * TICKS_PER_DAY
                + value.toLocalTime().toNanoOfDay() / 100;
    }

    public static LocalDateTime ofTicks(long ticks) {
        return LocalDate.ofEpochDay(Math.floorDiv(ticks, TICKS_PER_DAY))
                .atTime(LocalTime.ofNanoOfDay(Math.floorMod(ticks, TICKS_PER_DAY) * 100));
    }
}
