package io.ctsync.testkit.emulator.tds;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.Variant;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.UUID;

/** A value from its bytes; the reverse of {@link ValueEncoder}. */
final class ValueDecoder {
    private ValueDecoder() {}

    static Object read(WireReader in, DataType type, int length) {
        return switch (type.kind()) {
            case BIT -> in.u8() != 0;
            case TINYINT -> Long.valueOf(in.u8());
            case SMALLINT -> Long.valueOf((short) in.u16());
            case INT -> Long.valueOf(in.i32());
            case BIGINT -> Long.valueOf(in.i64());
            case REAL -> Double.valueOf(Float.intBitsToFloat(in.i32()));
            case FLOAT -> Double.valueOf(Double.longBitsToDouble(in.i64()));
            case DECIMAL, NUMERIC -> readDecimal(in, type.scale(), length);
            case SMALLMONEY -> BigDecimal.valueOf(in.i32(), 4);
            case MONEY -> BigDecimal.valueOf(Long.rotateLeft(in.i64(), 32), 4);
            case CHAR, VARCHAR, TEXT -> TypeCodes.collation(type).codePage().decode(in.bytes(length));
            case NCHAR, NVARCHAR, NTEXT, JSON -> in.chars(length / 2);
            case XML -> readXml(in.bytes(length));
            case VECTOR -> Vectors.read(in, length);
            case BINARY, VARBINARY, IMAGE, ROWVERSION, HIERARCHYID, GEOMETRY, GEOGRAPHY -> in.bytes(length);
            case UNIQUEIDENTIFIER ->
                new UUID(in.unsigned(4) << 32 | in.unsigned(2) << 16 | in.unsigned(2), Long.reverseBytes(in.i64()));
            case DATE -> Temporals.readDate(in);
            case TIME -> Temporals.readTime(in, type.scale());
            case SMALLDATETIME -> Temporals.readSmallDatetime(in);
            case DATETIME -> Temporals.readDatetime(in);
            case DATETIME2 -> Temporals.readDatetime2(in, type.scale());
            case DATETIMEOFFSET -> Temporals.readDatetimeOffset(in, type.scale());
            case SQL_VARIANT -> readVariant(in, length);
        };
    }

    private static BigDecimal readDecimal(WireReader in, int scale, int length) {
        int sign = in.u8() == 0 ? -1 : 1;
        byte[] bigEndian = new byte[length - 1];
        for (int i = bigEndian.length - 1; i >= 0; i--) {
            bigEndian[i] = (byte) in.u8();
        }
        return new BigDecimal(new BigInteger(sign, bigEndian), scale);
    }

    /** As an XML parser does, tells UTF-16 by its byte order mark or by the zero byte after the first character. */
    private static String readXml(byte[] bytes) {
        if (bytes.length >= 2 && bytes[0] == (byte) 0xFF && bytes[1] == (byte) 0xFE) {
            return new String(bytes, StandardCharsets.UTF_16);
        }
        return new String(
                bytes, bytes.length >= 2 && bytes[1] == 0 ? StandardCharsets.UTF_16LE : StandardCharsets.UTF_8);
    }

    private static Variant readVariant(WireReader in, int length) {
        int code = in.u8();
        int propertyBytes = in.u8();
        Kind kind = TypeCodes.kindOf(code);
        if (kind == null) {
            throw Requests.unsupported("a sql_variant of the TDS type 0x" + Integer.toHexString(code));
        }
        DataType type = switch (kind) {
            case DECIMAL, NUMERIC -> new DataType(kind, 0, in.u8(), in.u8(), null);
            case TIME, DATETIME2, DATETIMEOFFSET -> new DataType(kind, 0, 0, in.u8(), null);
            case BINARY, VARBINARY -> ValueReader.sized(kind, in.u16(), null);
            case CHAR, VARCHAR, NCHAR, NVARCHAR -> {
                String collation = Collation.read(in).name();
                yield ValueReader.sized(kind, in.u16(), collation);
            }
            default -> DataType.of(kind);
        };
        return new Variant(type, read(in, type, length - 2 - propertyBytes));
    }
}
