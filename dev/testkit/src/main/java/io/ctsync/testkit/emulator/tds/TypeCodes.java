package io.ctsync.testkit.emulator.tds;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How TDS names each type, and how it frames a value. */
final class TypeCodes {
    static final int INTN = 0x26;
    /** In place of a two-byte length: a max type in metadata, NULL in a row. */
    static final int NO_LENGTH = 0xFFFF;

    private static final int BITN = 0x68;
    private static final int FLOATN = 0x6D;
    private static final int MONEYN = 0x6E;
    private static final int DATETIMEN = 0x6F;
    private static final int UDT = 0xF0;

    enum Framing {
        /** No length and no NULL. */
        FIXED,
        BYTE_LENGTH,
        SHORT_LENGTH,
        /** A four-byte length, where zero is NULL. */
        VARIANT,
        /** A text pointer, a timestamp and a four-byte length. */
        TEXT_POINTER,
        /** "Partially length-prefixed": a total length, then chunks. */
        CHUNKED
    }

    /**
     * @param code the type's own code, which a sql_variant uses too
     * @param nullableCode a code shared by the widths of one family; the same as {@code code} for other types
     * @param width the bytes of a value, or zero where they vary
     */
    record Codes(int code, int nullableCode, int width) {}

    private static final Map<Kind, Codes> CODES = new EnumMap<>(Kind.class);
    private static final Map<Integer, Kind> KINDS = new HashMap<>();

    static {
        for (Kind kind : Kind.values()) {
            CODES.put(kind, define(kind));
            KINDS.putIfAbsent(define(kind).code(), kind);
        }
    }

    private TypeCodes() {}

    private static Codes define(Kind kind) {
        return switch (kind) {
            case BIT -> new Codes(0x32, BITN, 1);
            case TINYINT -> new Codes(0x30, INTN, 1);
            case SMALLINT -> new Codes(0x34, INTN, 2);
            case INT -> new Codes(0x38, INTN, 4);
            case BIGINT -> new Codes(0x7F, INTN, 8);
            case REAL -> new Codes(0x3B, FLOATN, 4);
            case FLOAT -> new Codes(0x3E, FLOATN, 8);
            case SMALLMONEY -> new Codes(0x7A, MONEYN, 4);
            case MONEY -> new Codes(0x3C, MONEYN, 8);
            case SMALLDATETIME -> new Codes(0x3A, DATETIMEN, 4);
            case DATETIME -> new Codes(0x3D, DATETIMEN, 8);
            case UNIQUEIDENTIFIER -> varying(0x24);
            case DECIMAL -> varying(0x6A);
            case NUMERIC -> varying(0x6C);
            case DATE -> varying(0x28);
            case TIME -> varying(0x29);
            case DATETIME2 -> varying(0x2A);
            case DATETIMEOFFSET -> varying(0x2B);
            case CHAR -> varying(0xAF);
            case VARCHAR -> varying(0xA7);
            case NCHAR -> varying(0xEF);
            case NVARCHAR -> varying(0xE7);
            case BINARY, ROWVERSION -> varying(0xAD);
            case VARBINARY -> varying(0xA5);
            case TEXT -> varying(0x23);
            case NTEXT -> varying(0x63);
            case IMAGE -> varying(0x22);
            case HIERARCHYID, GEOMETRY, GEOGRAPHY -> varying(UDT);
            case XML -> varying(0xF1);
            case JSON -> varying(0xF4);
            case VECTOR -> varying(0xF5);
            case SQL_VARIANT -> varying(0x62);
        };
    }

    private static Codes varying(int code) {
        return new Codes(code, code, 0);
    }

    static Codes of(Kind kind) {
        return Objects.requireNonNull(CODES.get(kind));
    }

    /** Null for the codes that need a width to name a type. */
    static @Nullable Kind kindOf(int code) {
        return KINDS.get(code);
    }

    static Kind kindOf(int nullableCode, int width) {
        for (Map.Entry<Kind, Codes> entry : CODES.entrySet()) {
            if (entry.getValue().nullableCode() == nullableCode
                    && entry.getValue().width() == width) {
                return entry.getKey();
            }
        }
        throw Requests.unsupported("the TDS type 0x" + Integer.toHexString(nullableCode));
    }

    static Framing framing(DataType type) {
        return switch (type.kind()) {
            case CHAR, VARCHAR, NCHAR, NVARCHAR, BINARY, VARBINARY, ROWVERSION, VECTOR ->
                type.length() == DataType.MAX ? Framing.CHUNKED : Framing.SHORT_LENGTH;
            case XML, JSON, HIERARCHYID, GEOMETRY, GEOGRAPHY -> Framing.CHUNKED;
            case TEXT, NTEXT, IMAGE -> Framing.TEXT_POINTER;
            case SQL_VARIANT -> Framing.VARIANT;
            default -> Framing.BYTE_LENGTH;
        };
    }

    /** The most bytes that a string, binary or vector value of this type takes. */
    static int maxBytes(DataType type) {
        return switch (type.kind()) {
            case ROWVERSION -> 8;
            case VECTOR -> Vectors.bytes(type.length());
            case NCHAR, NVARCHAR -> type.length() == DataType.MAX ? NO_LENGTH : 2 * type.length();
            default -> type.length() == DataType.MAX ? NO_LENGTH : type.length();
        };
    }

    static Collation collation(DataType type) {
        return Collation.named(type.collation() == null ? "SQL_Latin1_General_CP1_CI_AS" : type.collation());
    }
}
