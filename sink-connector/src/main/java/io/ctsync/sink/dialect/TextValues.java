package io.ctsync.sink.dialect;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.SqlType;
import io.ctsync.common.sqlserver.Collation;
import io.ctsync.common.types.ValueText;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a text that goes into a column of another type, in the forms that mean the same on both servers and in every language. */
final class TextValues {
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,60}(\\.\\d{0,60})?|\\.\\d{1,60})([eE][+-]?\\d{1,2})?");
    private static final Pattern GUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern INSTANT =
            Pattern.compile("((?!0000)\\d{4}-\\d\\d-\\d\\d)(?:[ T]([\\d:.]+) ?(Z|[+-]\\d\\d:\\d\\d)?)?");

    private TextValues() {}

    /** The text itself where the type takes texts, or none that could be read. */
    static Object read(SqlType type, String text) {
        String bare = text.strip();
        try {
            return switch (type.family()) {
                case BOOLEAN ->
                    bare.equalsIgnoreCase("true") || bare.equalsIgnoreCase("false")
                            ? Boolean.valueOf(bare)
                            : number(bare);
                case INTEGER, DECIMAL, FLOAT -> number(bare);
                case GUID -> UUID.fromString(matched(GUID, bare).group());
                case TIME -> LocalTime.parse(bare);
                case DATE, TIMESTAMP, OFFSET_TIMESTAMP -> instant(matched(INSTANT, bare));
                case TEXT, BYTES, VECTOR, VARIANT -> text;
            };
        } catch (DateTimeException e) {
            throw unreadable();
        }
    }

    /** Two keys such as 7 and 007 would become one, so a key must be written just as its value is. */
    static void requireOnlySpelling(Column key, String text, Object value) {
        String collation = key.type().collation();
        String usual = ValueText.format(value);
        boolean ignoresCase = collation != null && new Collation(collation).ignoresCase();
        if (!(ignoresCase ? usual.equalsIgnoreCase(text.stripTrailing()) : usual.equals(text.stripTrailing()))) {
            throw new ValueDoesNotFitException("another key could be read as the same value");
        }
    }

    private static BigDecimal number(String text) {
        return new BigDecimal(matched(NUMBER, text).group());
    }

    private static Object instant(Matcher parts) {
        LocalDateTime at = LocalDate.parse(parts.group(1))
                .atTime(parts.group(2) == null ? LocalTime.MIDNIGHT : LocalTime.parse(parts.group(2)));
        return parts.group(3) == null ? at : at.atOffset(ZoneOffset.of(parts.group(3)));
    }

    private static Matcher matched(Pattern form, String text) {
        Matcher matcher = form.matcher(text);
        if (!matcher.matches()) {
            throw unreadable();
        }
        return matcher;
    }

    private static ValueDoesNotFitException unreadable() {
        return new ValueDoesNotFitException(ValueDoesNotFitException.UNREADABLE);
    }
}
