package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** geometry and geography in SQL Server's serialization. Points are understood; other shapes are opaque bytes. */
public final class Spatial {
    private static final Pattern POINT =
            Pattern.compile("\\s*POINT\\s*\\(\\s*([-+.\\dE]+)\\s+([-+.\\dE]+)\\s*\\)\\s*", Pattern.CASE_INSENSITIVE);
    private static final byte VALID_SINGLE_POINT = 0x0C;

    private Spatial() {}

    /** Takes the coordinates as stored: x and y for geometry, latitude and longitude for geography. */
    public static byte[] point(double first, double second, long srid) {
        return ByteBuffer.allocate(22)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt((int) srid)
                .put((byte) 1)
                .put(VALID_SINGLE_POINT)
                .putDouble(first)
                .putDouble(second)
                .array();
    }

    public static byte[] parse(String text, DataType type, @Nullable Long srid) {
        Matcher matcher = POINT.matcher(text);
        if (!matcher.matches()) {
            throw Unsupported.feature("well-known text other than a two-dimensional POINT");
        }
        double x = Double.parseDouble(matcher.group(1));
        double y = Double.parseDouble(matcher.group(2));
        return type.kind() == Kind.GEOGRAPHY
                ? point(y, x, Objects.requireNonNullElse(srid, 4326L))
                : point(x, y, Objects.requireNonNullElse(srid, 0L));
    }

    public static String text(byte[] bytes, DataType type) {
        if (bytes[5] != VALID_SINGLE_POINT) {
            throw Unsupported.feature("shapes other than points as text");
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        boolean latitudeFirst = type.kind() == Kind.GEOGRAPHY;
        return "POINT (" + plain(buffer.getDouble(latitudeFirst ? 14 : 6)) + " "
                + plain(buffer.getDouble(latitudeFirst ? 6 : 14)) + ")";
    }

    private static String plain(double coordinate) {
        return BigDecimal.valueOf(coordinate).stripTrailingZeros().toPlainString();
    }

    public static long srid(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt();
    }

    static byte[] validate(byte[] bytes) {
        if (bytes.length < 18 || (bytes[4] != 1 && bytes[4] != 2)) {
            throw new SqlError(6522, "A .NET Framework error occurred: the input is not a valid spatial value.");
        }
        return bytes;
    }
}
