package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.SqlError;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Dates and times as text: the ISO 8601 forms on input, and CONVERT's ISO and default styles on output. */
final class TemporalText {
    private static final Pattern ISO = Pattern.compile("(?:(\\d{4})(?:-(\\d\\d?)-(\\d\\d?)|(\\d\\d)(\\d\\d)))?"
            + "(?:(T| *)(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d{1,9}))?)?)? *(Z|[+-]\\d\\d:\\d\\d)?");
    private static final DateTimeFormatter DATE = DateTimeFormatter.ofPattern("uuuu-MM-dd", Locale.ROOT);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT);
    private static final DateTimeFormatter OFFSET = DateTimeFormatter.ofPattern("xxx", Locale.ROOT);
    private static final DateTimeFormatter AMERICAN = DateTimeFormatter.ofPattern("MMM ppd uuuu pph:mma", Locale.US);

    private TemporalText() {}

    static OffsetDateTime parse(String text, DataType to) {
        Matcher parts = ISO.matcher(text.trim());
        if (!parts.matches()) {
            throw malformed();
        }
        String fraction = Objects.requireNonNullElse(parts.group(10), "");
        String offset = Objects.requireNonNullElse(parts.group(11), "Z");
        // After a T the seconds are mandatory, which Java's toString() leaves out when they are zero.
        boolean lacksSeconds = "T".equals(parts.group(6)) && parts.group(9) == null;
        if (lacksSeconds || (Types.isOldDateTime(to) && (fraction.length() > 3 || !offset.equals("Z")))) {
            throw malformed();
        }
        try {
            int month = parts.group(2) != null ? 2 : 4;
            LocalDate date = parts.group(1) == null
                    ? Temporals.BASE_DATE
                    : LocalDate.of(number(parts, 1), number(parts, month), number(parts, month + 1));
            int nanos = Integer.parseInt(fraction + "0".repeat(9 - fraction.length()));
            ZoneOffset zone = ZoneOffset.of(offset);
            if (Math.abs(zone.getTotalSeconds()) > 14 * 3600 || date.getYear() == 0) {
                throw malformed();
            }
            return date.atTime(number(parts, 7), number(parts, 8), number(parts, 9), nanos)
                    .atOffset(zone);
        } catch (DateTimeException e) {
            throw malformed();
        }
    }

    private static int number(Matcher parts, int group) {
        return parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
    }

    private static SqlError malformed() {
        return new SqlError(241, "Conversion failed when converting date and/or time from character string.");
    }

    static String format(Object value, DataType type, int style) {
        OffsetDateTime time = Temporals.widen(value);
        if (Types.isOldDateTime(type)) {
            time = time.plusNanos(500_000).truncatedTo(ChronoUnit.MILLIS);
        }
        return switch (style) {
            case Conversions.NO_STYLE -> Types.isOldDateTime(type) ? AMERICAN.format(time) : iso(time, type, " ", true);
            case 21, 25, 121 -> iso(time, type, " ", true);
            case 20, 120 -> iso(time.withNano(0), type, " ", false);
            case 126 -> iso(time, type, "T", false);
            case 127 ->
                iso(time.withOffsetSameInstant(ZoneOffset.UTC), type, "T", false)
                        .replace("+00:00", "Z");
            case 23 -> DATE.format(time);
            case 112 -> DATE.format(time).replace("-", "");
            case 108 -> TIME.format(time);
            default -> throw Unsupported.feature("date style " + style);
        };
    }

    private static String iso(OffsetDateTime time, DataType type, String separator, boolean showsZeroFraction) {
        int scale = Types.isOldDateTime(type) ? 3 : type.scale();
        String clock = TIME.format(time);
        if (scale > 0 && (showsZeroFraction || time.getNano() != 0)) {
            clock += "." + Integer.toString(1_000_000_000 + time.getNano()).substring(1, 1 + scale);
        }
        return switch (type.kind()) {
            case DATE -> DATE.format(time);
            case TIME -> clock;
            case DATETIMEOFFSET ->
                DATE.format(time) + separator + clock + separator.replace("T", "") + OFFSET.format(time);
            default -> DATE.format(time) + separator + clock;
        };
    }
}
