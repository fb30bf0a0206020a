package io.ctsync.testkit.emulator.tds;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.tds.TypeCodes.Framing;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** The type of a parameter or a bulk-loaded column as the client declared it, and the framing of its values. */
record ValueReader(DataType type, Framing framing) {
    static ValueReader readType(WireReader in) {
        int code = in.u8();
        Kind kind = TypeCodes.kindOf(code);
        if (kind == null) {
            return new ValueReader(DataType.of(TypeCodes.kindOf(code, in.u8())), Framing.BYTE_LENGTH);
        }
        if (TypeCodes.of(kind).width() > 0) {
            return new ValueReader(DataType.of(kind), Framing.FIXED);
        }
        DataType type = readProperties(in, kind);
        return new ValueReader(type, TypeCodes.framing(type));
    }

    private static DataType readProperties(WireReader in, Kind kind) {
        return switch (kind) {
            case DATE -> DataType.of(kind);
            case UNIQUEIDENTIFIER, XML -> skipping(in, 1, kind);
            case JSON -> skipping(in, 2, kind);
            case SQL_VARIANT -> skipping(in, 4, kind);
            case DECIMAL, NUMERIC -> {
                in.skip(1); // the most bytes of a value
                yield new DataType(kind, 0, in.u8(), in.u8(), null);
            }
            case TIME, DATETIME2, DATETIMEOFFSET -> new DataType(kind, 0, 0, in.u8(), null);
            case BINARY, VARBINARY -> sized(kind, in.u16(), null);
            case CHAR, VARCHAR, NCHAR, NVARCHAR ->
                sized(kind, in.u16(), Collation.read(in).name());
            case VECTOR -> {
                int dimensions = Vectors.dimensions(in.u16());
                if (in.u8() != Vectors.FLOAT32) {
                    throw Requests.unsupported("float16 vectors");
                }
                yield new DataType(kind, dimensions, 0, 0, null);
            }
            // The JDBC driver sends text, ntext, image and the CLR types as max strings and binaries.
            default -> throw Requests.unsupported("values sent as " + kind);
        };
    }

    private static DataType skipping(WireReader in, int bytes, Kind kind) {
        in.skip(bytes);
        return DataType.of(kind);
    }

    static DataType sized(Kind kind, int maxBytes, @Nullable String collation) {
        int bytesPerUnit = kind == Kind.NCHAR || kind == Kind.NVARCHAR ? 2 : 1;
        int length = maxBytes == TypeCodes.NO_LENGTH ? DataType.MAX : maxBytes / bytesPerUnit;
        return new DataType(kind, length, 0, 0, collation);
    }

    boolean nextValueIsTooLong(WireReader in) {
        if (framing != Framing.SHORT_LENGTH) {
            return false;
        }
        int length = in.u16();
        in.skip(-2);
        return length != TypeCodes.NO_LENGTH && length > TypeCodes.maxBytes(type);
    }

    @Nullable
    Object readValue(WireReader in) {
        return switch (framing) {
            case FIXED -> ValueDecoder.read(in, type, TypeCodes.of(type.kind()).width());
            case BYTE_LENGTH -> readUnless(in, in.u8(), 0);
            case SHORT_LENGTH -> readUnless(in, in.u16(), TypeCodes.NO_LENGTH);
            case VARIANT, TEXT_POINTER -> readUnless(in, in.i32(), 0);
            case CHUNKED -> in.i64() == -1 ? null : readChunks(in);
        };
    }

    private @Nullable Object readUnless(WireReader in, int length, int nullLength) {
        return length == nullLength ? null : ValueDecoder.read(in, type, length);
    }

    private Object readChunks(WireReader in) {
        ByteArrayOutputStream joined = new ByteArrayOutputStream();
        for (int length = in.i32(); length != 0; length = in.i32()) {
            joined.writeBytes(in.bytes(length));
        }
        return ValueDecoder.read(new WireReader(joined.toByteArray()), type, joined.size());
    }
}
