package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.api.Variant;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts values between types, with SQL Server's rounding, padding and errors. */
public final class Conversions {
    public static final int NO_STYLE = 0;
    private static final Pattern GUID_TEXT =
            Pattern.compile("\\{?(\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}).*", Pattern.DOTALL);
    private static final int[] GUID_BYTE_ORDER = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};

    private Conversions() {}

    /** Converts as CAST does: text and bytes that don't fit are cut off. */
    public static Object convert(Object value, DataType from, DataType to, int style) {
        if (value instanceof Variant variant && to.kind() != Kind.SQL_VARIANT) {
            TypeRules.requireConvertible(variant.type(), to, true);
            return convert(variant.value(), variant.type(), to, style);
        }
        return switch (Family.of(to)) {
            case INTEGER, EXACT, APPROXIMATE -> Numbers.convert(value, from, to);
            case TEMPORAL -> Temporals.convert(value, from, to);
            case CHARACTER -> toCharacters(value, from, to, style);
            case BINARY -> fit(bytes(value, from, style), to, Family.INTEGER.includes(from));
            case GUID -> guid(value);
            case VARIANT -> value instanceof Variant ? value : new Variant(from, value);
            case DOCUMENT -> Documents.convert((String) value, from, to, style);
            case CLR -> {
                if (value instanceof String text) {
                    yield to.kind() == Kind.HIERARCHYID ? HierarchyIds.parse(text) : Spatial.parse(text, to, null);
                }
                yield to.kind() == Kind.HIERARCHYID ? value : Spatial.validate((byte[]) value);
            }
        };
    }

    public static Object convert(Object value, DataType from, DataType to) {
        return convert(value, from, to, NO_STYLE);
    }

    /** Whether storing the value in a column would lose more than trailing spaces or zero bytes. */
    public static boolean truncates(Object value, DataType to) {
        if (to.length() == DataType.MAX) {
            return false;
        }
        if (value instanceof String text && Family.CHARACTER.includes(to)) {
            Collation collation = Collation.of(to);
            String kept = Collation.trimPadding(text);
            return (Types.isUnicode(to) ? kept.length() : collation.byteLength(collation.narrow(kept))) > to.length();
        }
        return value instanceof byte[] bytes && Family.BINARY.includes(to) && Ordering.unpadded(bytes) > to.length();
    }

    private static String toCharacters(Object value, DataType from, DataType to, int style) {
        String text = text(value, from, to, style);
        if (to.length() != DataType.MAX && text.length() > to.length()) {
            Family source = Family.of(from);
            if (source == Family.INTEGER && from.kind() != Kind.BIGINT && !Types.isUnicode(to)) {
                text = "*";
            } else if (source.isNumber() || source == Family.GUID) {
                throw Numbers.overflow(to);
            } else if (source == Family.DOCUMENT) {
                throw new SqlError(6354, "Target string size is too small to represent the instance.");
            }
        }
        return fit(text, to);
    }

    private static String text(Object value, DataType from, DataType to, int style) {
        return switch (Family.of(from)) {
            case INTEGER, EXACT, APPROXIMATE -> Numbers.text(value, from, style);
            case TEMPORAL -> TemporalText.format(value, from, style);
            case GUID -> value.toString().toUpperCase(Locale.ROOT);
            case BINARY ->
                style == NO_STYLE
                        ? decode((byte[]) value, to)
                        : (style == 1 ? "0x" : "")
                                + HexFormat.of().withUpperCase().formatHex((byte[]) value);
            case CLR ->
                from.kind() == Kind.HIERARCHYID
                        ? HierarchyIds.path((byte[]) value)
                        : Spatial.text((byte[]) value, from);
            default -> from.kind() == Kind.VECTOR ? Documents.vectorText((String) value) : (String) value;
        };
    }

    private static String fit(String value, DataType to) {
        Collation collation = Collation.of(to);
        boolean unicode = Types.isUnicode(to);
        String text = unicode ? value : collation.narrow(value);
        if (to.length() == DataType.MAX) {
            return text;
        }
        text = text.substring(0, Math.min(text.length(), to.length()));
        while (!unicode && collation.byteLength(text) > to.length()) {
            text = text.substring(0, text.offsetByCodePoints(text.length(), -1));
        }
        return Types.isPadded(to)
                ? text + " ".repeat(to.length() - (unicode ? text.length() : collation.byteLength(text)))
                : text;
    }

    private static byte[] fit(byte[] bytes, DataType to, boolean alignRight) {
        int length = to.length();
        if (length == DataType.MAX || length == bytes.length || (length > bytes.length && !Types.isPadded(to))) {
            return bytes;
        }
        byte[] fitted = new byte[length];
        int kept = Math.min(length, bytes.length);
        System.arraycopy(bytes, alignRight ? bytes.length - kept : 0, fitted, alignRight ? length - kept : 0, kept);
        return fitted;
    }

    public static byte[] bytes(Object value, DataType from, int style) {
        if (value instanceof byte[] bytes) {
            return bytes;
        }
        if (value instanceof String text) {
            return style == NO_STYLE ? encode(text, from) : parseHex(text, style);
        }
        if (value instanceof UUID guid) {
            return swapGuidBytes(ByteBuffer.allocate(16)
                    .putLong(guid.getMostSignificantBits())
                    .putLong(guid.getLeastSignificantBits())
                    .array());
        }
        if (Family.INTEGER.includes(from)) {
            byte[] wide = ByteBuffer.allocate(8)
                    .putLong(Numbers.exact(value).longValue())
                    .array();
            return Arrays.copyOfRange(wide, 8 - Types.maxLength(from), 8);
        }
        if (value instanceof Double number) {
            return from.kind() == Kind.REAL
                    ? ByteBuffer.allocate(4).putFloat(number.floatValue()).array()
                    : ByteBuffer.allocate(8).putDouble(number).array();
        }
        throw Unsupported.feature("converting " + Types.name(from) + " to binary");
    }

    private static byte[] encode(String text, DataType type) {
        if (!Types.isUnicode(type)) {
            return text.getBytes(Collation.of(type).charset());
        }
        // A charset would replace unpaired surrogates, which nvarchar keeps.
        ByteBuffer buffer = ByteBuffer.allocate(2 * text.length()).order(ByteOrder.LITTLE_ENDIAN);
        buffer.asCharBuffer().put(text);
        return buffer.array();
    }

    private static byte[] parseHex(String text, int style) {
        boolean prefixed = text.regionMatches(true, 0, "0x", 0, 2);
        String digits = prefixed ? text.substring(2) : text;
        if (prefixed != (style == 1)
                || digits.length() % 2 != 0
                || !digits.chars().allMatch(HexFormat::isHexDigit)) {
            throw new SqlError(8114, "Error converting data type varchar to varbinary.");
        }
        return HexFormat.of().parseHex(digits);
    }

    private static String decode(byte[] bytes, DataType type) {
        if (!Types.isUnicode(type)) {
            return new String(bytes, Collation.of(type).charset());
        }
        return ByteBuffer.wrap(Arrays.copyOf(bytes, bytes.length + bytes.length % 2))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asCharBuffer()
                .toString();
    }

    private static Object guid(Object value) {
        if (value instanceof byte[] bytes) {
            ByteBuffer buffer = ByteBuffer.wrap(swapGuidBytes(Arrays.copyOf(bytes, 16)));
            return new UUID(buffer.getLong(), buffer.getLong());
        }
        if (value instanceof String text) {
            Matcher matcher = GUID_TEXT.matcher(text);
            if (!matcher.matches()) {
                throw new SqlError(
                        8169, "Conversion failed when converting from a character string to uniqueidentifier.");
            }
            return UUID.fromString(matcher.group(1));
        }
        return value;
    }

    private static byte[] swapGuidBytes(byte[] bytes) {
        byte[] swapped = new byte[16];
        for (int i = 0; i < 16; i++) {
            swapped[i] = bytes[GUID_BYTE_ORDER[i]];
        }
        return swapped;
    }
}
