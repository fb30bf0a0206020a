package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.types.Family;
import io.ctsync.testkit.emulator.types.Temporals;
import io.ctsync.testkit.emulator.types.Types;
import io.ctsync.testkit.emulator.types.Unsupported;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The functions on dates and times. */
final class DateFunctions {
    private DateFunctions() {}

    static @Nullable Scalar bind(Arguments call) {
        return switch (call.function()) {
            case "GETDATE", "GETUTCDATE", "CURRENT_TIMESTAMP" -> now(call, Types.DATETIME);
            case "SYSDATETIME", "SYSUTCDATETIME" -> now(call, Types.DATETIME2);
            case "SYSDATETIMEOFFSET" -> now(call, Types.DATETIMEOFFSET);
            case "DATEADD" -> add(call);
            case "DATEDIFF" -> difference(call, Types.INT);
            case "DATEDIFF_BIG" -> difference(call, Types.BIGINT);
            case "DATEPART" -> part(call);
            case "YEAR", "MONTH", "DAY" ->
                part(new Arguments(
                        call.context(),
                        "DATEPART",
                        List.of(Scalars.constant(call.sysname(), call.function()), call.get(0))));
            default -> null;
        };
    }

    private static Scalar now(Arguments call, DataType type) {
        return call.constant(
                type, Temporals.narrow(Temporals.widen(call.context().server().now()), type));
    }

    private static ChronoUnit unit(Arguments call) {
        return switch (call.word(0)) {
            case "year", "yy", "yyyy" -> ChronoUnit.YEARS;
            case "month", "mm", "m" -> ChronoUnit.MONTHS;
            case "day", "dd", "d" -> ChronoUnit.DAYS;
            case "hour", "hh" -> ChronoUnit.HOURS;
            case "minute", "mi", "n" -> ChronoUnit.MINUTES;
            case "second", "ss", "s" -> ChronoUnit.SECONDS;
            case "millisecond", "ms" -> ChronoUnit.MILLIS;
            case "microsecond", "mcs" -> ChronoUnit.MICROS;
            case "nanosecond", "ns" -> ChronoUnit.NANOS;
            default -> throw Unsupported.feature("the date part " + call.word(0));
        };
    }

    private static Scalar time(Arguments call, int index, DataType forText) {
        if (Family.TEMPORAL.includes(call.type(index))) {
            return call.get(index);
        }
        return Scalars.coerce(call.get(index), Family.CHARACTER.includes(call.type(index)) ? forText : Types.DATETIME);
    }

    private static Scalar add(Arguments call) {
        ChronoUnit unit = unit(call);
        Scalar start = time(call, 2, Types.DATETIME);
        DataType type = start.type();
        boolean tooFine = type.kind() == Kind.DATE
                ? unit.isTimeBased()
                : Types.isOldDateTime(type) && unit.compareTo(ChronoUnit.MILLIS) < 0;
        if (tooFine || (type.kind() == Kind.TIME && unit.isDateBased())) {
            throw new SqlError(
                    9810,
                    "The datepart " + call.word(0) + " is not supported by date function dateadd for data type "
                            + Types.name(type) + ".");
        }
        return call.gives(
                type,
                v -> Temporals.narrow(Temporals.widen(v[2]).plus((Long) v[1], unit), type),
                call.get(0),
                Scalars.coerce(call.get(1), Types.INT),
                start);
    }

    /** Counts the boundaries crossed, not the time elapsed. */
    private static Scalar difference(Arguments call, DataType type) {
        ChronoUnit unit = unit(call);
        return call.gives(
                type,
                v -> {
                    BigInteger count = boundaries(v[2], unit).subtract(boundaries(v[1], unit));
                    if (count.bitLength() >= 8 * Types.maxLength(type)) {
                        throw new SqlError(535, "The datediff function resulted in an overflow.");
                    }
                    return count.longValue();
                },
                call.get(0),
                time(call, 1, Types.DATETIMEOFFSET),
                time(call, 2, Types.DATETIMEOFFSET));
    }

    private static BigInteger boundaries(Object value, ChronoUnit unit) {
        LocalDateTime time =
                Temporals.widen(value).withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime();
        if (unit == ChronoUnit.YEARS || unit == ChronoUnit.MONTHS) {
            return BigInteger.valueOf(
                    unit == ChronoUnit.YEARS ? time.getYear() : 12L * time.getYear() + time.getMonthValue());
        }
        return BigDecimal.valueOf(Temporals.ticks(time), -2)
                .divide(BigDecimal.valueOf(unit.getDuration().toNanos()), 0, RoundingMode.FLOOR)
                .toBigInteger();
    }

    private static Scalar part(Arguments call) {
        ChronoUnit unit = call.word(0).matches("tzoffset|tz") ? null : unit(call);
        return call.gives(
                Types.INT,
                v -> {
                    OffsetDateTime time = Temporals.widen(v[1]);
                    return unit == null
                            ? time.getOffset().getTotalSeconds() / 60L
                            : switch (unit) {
                                case YEARS -> time.getYear();
                                case MONTHS -> time.getMonthValue();
                                case DAYS -> time.getDayOfMonth();
                                case HOURS -> time.getHour();
                                case MINUTES -> time.getMinute();
                                case SECONDS -> time.getSecond();
                                default -> time.getNano() / unit.getDuration().toNanos();
                            };
                },
                call.get(0),
                time(call, 1, Types.DATETIMEOFFSET));
    }
}
