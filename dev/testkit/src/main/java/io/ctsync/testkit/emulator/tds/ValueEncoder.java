package io.ctsync.testkit.emulator.tds;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.Variant;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.UUID;

/** A value's bytes, without their framing. */
final class ValueEncoder {
    private ValueEncoder() {}

    static void write(WireBuffer out, DataType type, Collation collation, Object value) {
        switch (type.kind()) {
            case BIT -> out.u8((Boolean) value ? 1 : 0);
            case TINYINT -> out.unsigned((Long) value, 1);
            case SMALLINT -> out.unsigned((Long) value, 2);
            case INT -> out.unsigned((Long) value, 4);
            case BIGINT -> out.i64((Long) value);
            case REAL -> out.i32(Float.floatToRawIntBits(((Double) value).floatValue()));
            case FLOAT -> out.i64(Double.doubleToRawLongBits((Double) value));
            case DECIMAL, NUMERIC -> writeDecimal(out, type, (BigDecimal) value);
            case SMALLMONEY -> out.i32(((BigDecimal) value).movePointRight(4).intValueExact());
            case MONEY -> {
                // The high half comes first.
                out.i64(Long.rotateLeft(((BigDecimal) value).movePointRight(4).longValueExact(), 32));
            }
            case CHAR, VARCHAR, TEXT -> out.bytes(collation.codePage().encode((String) value));
            case NCHAR, NVARCHAR, NTEXT, XML -> out.chars((String) value);
            case JSON -> out.bytes(((String) value).getBytes(StandardCharsets.UTF_8));
            case VECTOR -> Vectors.write(out, (String) value);
            case BINARY, VARBINARY, IMAGE, ROWVERSION, HIERARCHYID, GEOMETRY, GEOGRAPHY -> out.bytes((byte[]) value);
            case UNIQUEIDENTIFIER -> writeGuid(out, (UUID) value);
            case DATE -> Temporals.writeDate(out, (LocalDate) value);
            case TIME -> Temporals.writeTime(out, (LocalTime) value, type.scale());
            case SMALLDATETIME -> Temporals.writeSmallDatetime(out, (LocalDateTime) value);
            case DATETIME -> Temporals.writeDatetime(out, (LocalDateTime) value);
            case DATETIME2 -> Temporals.writeDatetime2(out, (LocalDateTime) value, type.scale());
            case DATETIMEOFFSET -> Temporals.writeDatetimeOffset(out, (OffsetDateTime) value, type.scale());
            case SQL_VARIANT -> writeVariant(out, (Variant) value);
        }
    }

    private static void writeDecimal(WireBuffer out, DataType type, BigDecimal value) {
        int precision = type.precision();
        int width = precision <= 9 ? 4 : precision <= 19 ? 8 : precision <= 28 ? 12 : 16;
        BigDecimal scaled = value.setScale(type.scale());
        if (scaled.precision() > precision) {
            throw new IllegalArgumentException(value + " does not fit " + type);
        }
        byte[] bigEndian = scaled.unscaledValue().abs().toByteArray();
        out.u8(value.signum() < 0 ? 0 : 1);
        for (int i = 1; i <= width; i++) {
            out.u8(i <= bigEndian.length ? bigEndian[bigEndian.length - i] : 0);
        }
    }

    /** The first three groups are little-endian, the rest big-endian. */
    private static void writeGuid(WireBuffer out, UUID value) {
        long high = value.getMostSignificantBits();
        out.unsigned(high >> 32, 4).unsigned(high >> 16, 2).unsigned(high, 2);
        out.i64(Long.reverseBytes(value.getLeastSignificantBits()));
    }

    private static void writeVariant(WireBuffer out, Variant variant) {
        DataType type = variant.type();
        Collation collation = TypeCodes.collation(type);
        int properties = out.u8(TypeCodes.of(type.kind()).code()).beginLength(1);
        switch (type.kind()) {
            case DECIMAL, NUMERIC -> out.u8(type.precision()).u8(type.scale());
            case TIME, DATETIME2, DATETIMEOFFSET -> out.u8(type.scale());
            case BINARY, VARBINARY -> out.u16(TypeCodes.maxBytes(type));
            case CHAR, VARCHAR, NCHAR, NVARCHAR -> {
                collation.write(out);
                out.u16(TypeCodes.maxBytes(type));
            }
            default -> {}
        }
        out.endLength(properties, 1);
        write(out, type, collation, variant.value());
    }
}
