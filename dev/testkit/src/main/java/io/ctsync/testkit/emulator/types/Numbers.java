package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.util.Locale;
import java.util.regex.Pattern;

/** Conversions to and from the numeric types. */
public final class Numbers {
    private static final Pattern WHOLE = Pattern.compile("[+-]?\\d+");
    private static final Pattern FRACTIONAL = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)");
    private static final Pattern SCIENTIFIC = Pattern.compile(FRACTIONAL.pattern() + "([eE][+-]?\\d+)?");

    private Numbers() {}

    static Object convert(Object value, DataType from, DataType to) {
        Object number = value;
        if (value instanceof String text) {
            number = parse(text.trim(), from, to);
        } else if (value instanceof byte[] bytes) {
            number = fromBytes(bytes, to);
        } else if (value instanceof LocalDateTime time) {
            number = Temporals.daysSince1900(time);
        }
        if (to.kind() == Kind.BIT) {
            return exact(number).signum() != 0;
        }
        if (Family.APPROXIMATE.includes(to)) {
            double wide = number instanceof Double same ? same : exact(number).doubleValue();
            double result = to.kind() == Kind.REAL ? (float) wide : wide;
            if (!Double.isFinite(result)) {
                throw overflow(to);
            }
            return result;
        }
        if (Family.EXACT.includes(to)) {
            return fit(exact(number), to);
        }
        if (number instanceof Long whole) {
            return fit(whole, to, Family.INTEGER.includes(from) && from.kind() != Kind.BIGINT);
        }
        boolean rounds = Types.isMoney(from) || Types.isOldDateTime(from);
        BigInteger whole = exact(number)
                .setScale(0, rounds ? RoundingMode.HALF_UP : RoundingMode.DOWN)
                .toBigInteger();
        if (whole.bitLength() > 63) {
            throw overflow(to);
        }
        return fit(whole.longValue(), to, false);
    }

    public static BigDecimal exact(Object number) {
        if (number instanceof Boolean bit) {
            return bit ? BigDecimal.ONE : BigDecimal.ZERO;
        }
        if (number instanceof Long whole) {
            return BigDecimal.valueOf(whole);
        }
        return number instanceof Double approximate ? new BigDecimal(approximate) : (BigDecimal) number;
    }

    static long fit(long value, DataType to, boolean fromSmallInteger) {
        boolean fits = switch (to.kind()) {
            case TINYINT -> value >= 0 && value <= 255;
            case SMALLINT -> value == (short) value;
            case INT -> value == (int) value;
            default -> true;
        };
        if (fits) {
            return value;
        }
        throw fromSmallInteger
                ? new SqlError(
                        220, "Arithmetic overflow error for data type " + Types.name(to) + ", value = " + value + ".")
                : overflow(to);
    }

    static BigDecimal fit(BigDecimal value, DataType to) {
        BigDecimal rounded = value.setScale(Types.scale(to), RoundingMode.HALF_UP);
        boolean fits = Types.isMoney(to)
                ? rounded.unscaledValue().bitLength() < 8 * Types.maxLength(to)
                : rounded.precision() <= to.precision();
        if (!fits) {
            throw overflow(to);
        }
        return rounded;
    }

    public static SqlError overflow(DataType to) {
        return new SqlError(
                8115, "Arithmetic overflow error converting expression to data type " + Types.name(to) + ".");
    }

    private static Object parse(String text, DataType from, DataType to) {
        Family family = Family.of(to);
        if (to.kind() == Kind.BIT && (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"))) {
            return Boolean.valueOf(text);
        }
        if (text.isEmpty() && (family != Family.EXACT || Types.isMoney(to))) {
            return 0L;
        }
        Pattern syntax = family == Family.INTEGER ? WHOLE : family == Family.EXACT ? FRACTIONAL : SCIENTIFIC;
        if (syntax.matcher(text).matches()) {
            return family == Family.APPROXIMATE ? (Object) Double.valueOf(text) : new BigDecimal(text);
        }
        if (family == Family.INTEGER && to.kind() != Kind.BIGINT) {
            throw new SqlError(
                    245,
                    "Conversion failed when converting the " + Types.name(from) + " value '" + text + "' to data type "
                            + Types.name(to) + ".");
        }
        throw new SqlError(8114, "Error converting data type " + Types.name(from) + " to " + Types.name(to) + ".");
    }

    private static long fromBytes(byte[] bytes, DataType to) {
        if (!Family.INTEGER.includes(to)) {
            throw Unsupported.feature("converting binary to " + Types.name(to));
        }
        long value = 0;
        for (byte part : bytes) {
            value = value << 8 | (part & 0xFF);
        }
        return switch (to.kind()) {
            case TINYINT -> value & 0xFF;
            case SMALLINT -> (short) value;
            case INT -> (int) value;
            default -> value;
        };
    }

    static String text(Object value, DataType from, int style) {
        if (value instanceof Double number) {
            return switch (style) {
                case 1 -> scientific(number, 7);
                case 2, 126 -> scientific(number, 15);
                case 3 -> scientific(number, 16);
                default -> sixDigits(number);
            };
        }
        BigDecimal number = exact(value);
        boolean cents = Types.isMoney(from) && style != 2 && style != 126;
        return (cents ? number.setScale(2, RoundingMode.HALF_UP) : number).toPlainString();
    }

    private static String sixDigits(double number) {
        BigDecimal rounded = new BigDecimal(number).round(new MathContext(6)).stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        return exponent >= -4 && exponent < 6 ? rounded.toPlainString() : scientific(number, rounded.precision() - 1);
    }

    /** With a three-digit exponent, as in 1.5e+000. */
    static String scientific(double number, int decimals) {
        BigDecimal rounded = new BigDecimal(number).round(new MathContext(decimals + 1));
        int exponent = rounded.precision() - rounded.scale() - 1;
        return rounded.movePointLeft(exponent)
                        .setScale(decimals, RoundingMode.HALF_UP)
                        .toPlainString()
                + String.format(Locale.ROOT, "e%+04d", exponent);
    }
}
