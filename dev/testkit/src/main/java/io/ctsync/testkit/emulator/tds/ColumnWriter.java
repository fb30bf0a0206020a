package io.ctsync.testkit.emulator.tds;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.ResultColumn;
import io.ctsync.testkit.emulator.tds.TypeCodes.Framing;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Writes one result column's metadata, and frames its values. */
final class ColumnWriter {
    static final int NULLABLE = 0x01;
    static final int IDENTITY = 0x10;
    static final int COMPUTED = 0x20;
    private static final int UPDATABILITY_UNKNOWN = 0x08;
    private static final int ROWVERSION_USER_TYPE = 0x50;
    private static final int MAX_VARIANT_BYTES = 8009;
    private static final int MAX_HIERARCHYID_BYTES = 892;
    private static final byte[] TEXT_POINTER = new byte[16];

    /** What a client gets in place of a json or vector type that it did not ask for. */
    private static final DataType AS_TEXT =
            new DataType(Kind.VARCHAR, DataType.MAX, 0, 0, "Latin1_General_100_BIN2_UTF8");

    private final ResultColumn column;
    private final DataType type;
    private final Collation collation;
    private final Framing framing;
    private final boolean vectorAsText;

    ColumnWriter(ResultColumn column, Login login) {
        Kind kind = column.type().kind();
        boolean jsonAsText = kind == Kind.JSON && !login.features().contains(Login.JSON_FEATURE);
        this.vectorAsText = kind == Kind.VECTOR && !login.features().contains(Login.VECTOR_FEATURE);
        this.column = column;
        this.type = jsonAsText || vectorAsText ? AS_TEXT : column.type();
        this.collation = TypeCodes.collation(type);
        this.framing = TypeCodes.framing(type);
    }

    void writeMetadata(WireBuffer out) {
        out.i32(type.kind() == Kind.ROWVERSION ? ROWVERSION_USER_TYPE : 0);
        out.u16((column.nullable() ? NULLABLE : 0)
                | (column.identity() ? IDENTITY : 0)
                | (column.computed() ? COMPUTED : 0)
                | (column.identity() || column.computed() ? 0 : UPDATABILITY_UNKNOWN));
        writeType(out);
        if (framing == Framing.TEXT_POINTER) {
            out.u8(1).text(""); // the table's name, in one part
        }
        out.name(column.name());
    }

    private void writeType(WireBuffer out) {
        TypeCodes.Codes codes = TypeCodes.of(type.kind());
        out.u8(codes.nullableCode());
        switch (type.kind()) {
            case DATE, JSON -> {}
            case UNIQUEIDENTIFIER -> out.u8(16);
            case DECIMAL, NUMERIC -> out.u8(17).u8(type.precision()).u8(type.scale());
            case TIME, DATETIME2, DATETIMEOFFSET -> out.u8(type.scale());
            case CHAR, VARCHAR, NCHAR, NVARCHAR -> collation.write(out.u16(TypeCodes.maxBytes(type)));
            case BINARY, VARBINARY, ROWVERSION -> out.u16(TypeCodes.maxBytes(type));
            case VECTOR -> out.u16(TypeCodes.maxBytes(type)).u8(Vectors.FLOAT32);
            case TEXT, NTEXT -> collation.write(out.i32(Integer.MAX_VALUE));
            case IMAGE -> out.i32(Integer.MAX_VALUE);
            case XML -> out.u8(0); // no schema collection
            case SQL_VARIANT -> out.i32(MAX_VARIANT_BYTES);
            case HIERARCHYID, GEOMETRY, GEOGRAPHY ->
                out.u16(type.kind() == Kind.HIERARCHYID ? MAX_HIERARCHYID_BYTES : TypeCodes.NO_LENGTH)
                        .name("master")
                        .name("sys")
                        .name(type.kind().name().toLowerCase(Locale.ROOT))
                        .text("Microsoft.SqlServer.Types");
            default -> out.u8(codes.width());
        }
    }

    void writeValue(WireBuffer out, @Nullable Object value) {
        if (value == null) {
            writeNull(out);
            return;
        }
        switch (framing) {
            case SHORT_LENGTH -> writeWithLength(out, value, 2);
            case VARIANT -> writeWithLength(out, value, 4);
            case TEXT_POINTER ->
                writeWithLength(out.u8(TEXT_POINTER.length).bytes(TEXT_POINTER).i64(0), value, 4);
            case CHUNKED -> writeChunked(out, vectorAsText ? Vectors.rounded((String) value) : value);
            default -> writeWithLength(out, value, 1);
        }
    }

    private void writeNull(WireBuffer out) {
        switch (framing) {
            case SHORT_LENGTH -> out.u16(TypeCodes.NO_LENGTH);
            case VARIANT -> out.i32(0);
            case CHUNKED -> out.i64(-1);
            default -> out.u8(0);
        }
    }

    private void writeChunked(WireBuffer out, Object value) {
        int total = out.beginLength(8);
        int length = writeWithLength(out, value, 4);
        out.set(total - 8, length, 8);
        // An empty chunk ends the value, so an empty value has ended already.
        if (length > 0) {
            out.i32(0);
        }
    }

    private int writeWithLength(WireBuffer out, Object value, int width) {
        int start = out.beginLength(width);
        ValueEncoder.write(out, type, collation, value);
        int length = out.size() - start;
        if (framing == Framing.SHORT_LENGTH && length > TypeCodes.maxBytes(type)) {
            throw new IllegalArgumentException(length + " bytes do not fit the result column " + column);
        }
        out.endLength(start, width);
        return length;
    }
}
