package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Builds types, and describes them as the catalog does. */
public final class Types {
    public static final DataType BIT = DataType.of(Kind.BIT);
    public static final DataType TINYINT = DataType.of(Kind.TINYINT);
    public static final DataType SMALLINT = DataType.of(Kind.SMALLINT);
    public static final DataType INT = DataType.of(Kind.INT);
    public static final DataType BIGINT = DataType.of(Kind.BIGINT);
    public static final DataType FLOAT = DataType.of(Kind.FLOAT);
    public static final DataType MONEY = new DataType(Kind.MONEY, 0, 19, 4, null);
    public static final DataType DATETIME = new DataType(Kind.DATETIME, 0, 0, 3, null);
    public static final DataType DATETIME2 = new DataType(Kind.DATETIME2, 0, 0, 7, null);
    public static final DataType DATETIMEOFFSET = new DataType(Kind.DATETIMEOFFSET, 0, 0, 7, null);
    public static final DataType GUID = DataType.of(Kind.UNIQUEIDENTIFIER);
    public static final DataType VARIANT = DataType.of(Kind.SQL_VARIANT);

    private Types() {}

    public static DataType decimal(int precision, int scale) {
        return new DataType(Kind.NUMERIC, 0, precision, scale, null);
    }

    public static DataType varbinary(int length) {
        return new DataType(Kind.VARBINARY, length, 0, 0, null);
    }

    public static DataType text(Kind kind, int length, Collation collation) {
        return new DataType(kind, length, 0, 0, collation.name());
    }

    public static DataType nvarchar(int length, Collation collation) {
        return text(Kind.NVARCHAR, length, collation);
    }

    public static DataType collated(DataType type, Collation collation) {
        return Family.CHARACTER.includes(type) ? text(type.kind(), type.length(), collation) : type;
    }

    /** A built-in type by its name and arguments, or null; the default length is 1 in declarations and 30 in casts. */
    public static @Nullable DataType named(
            String name, List<Integer> arguments, int defaultLength, Collation collation) {
        String lower = name.toLowerCase(Locale.ROOT);
        if (lower.equals("sysname")) {
            return nvarchar(128, collation);
        }
        String canonical = switch (lower) {
            case "integer" -> "int";
            case "dec" -> "decimal";
            case "rowversion" -> "timestamp";
            default -> lower;
        };
        for (Kind kind : Kind.values()) {
            if (name(kind).equals(canonical)) {
                return build(kind, arguments, defaultLength, collation);
            }
        }
        return null;
    }

    private static DataType build(Kind kind, List<Integer> arguments, int defaultLength, Collation collation) {
        return switch (kind) {
            case CHAR, VARCHAR, NCHAR, NVARCHAR, BINARY, VARBINARY -> {
                DataType type = DataType.of(kind);
                int length = arguments.equals(List.of(DataType.MAX)) && !isPadded(type)
                        ? DataType.MAX
                        : argument(arguments, 0, defaultLength, 1, longest(type), 131);
                yield collated(new DataType(kind, length, 0, 0, null), collation);
            }
            case DECIMAL, NUMERIC -> {
                int precision = argument(arguments, 0, 18, 1, 38, 2750);
                yield new DataType(kind, 0, precision, argument(arguments, 1, 0, 0, precision, 183), null);
            }
            case TIME, DATETIME2, DATETIMEOFFSET ->
                new DataType(kind, 0, 0, argument(arguments, 0, 7, 0, 7, 1002), null);
            case FLOAT -> argument(arguments, 0, 53, 1, 53, 2750) <= 24 ? DataType.of(Kind.REAL) : FLOAT;
            case VECTOR -> new DataType(kind, argument(arguments, 0, 0, 1, 1998, 2717), 0, 0, null);
            default -> {
                if (!arguments.isEmpty()) {
                    throw new SqlError(2716, "Cannot specify a column width on data type " + name(kind) + ".");
                }
                yield withoutArguments(kind, collation);
            }
        };
    }

    private static DataType withoutArguments(Kind kind, Collation collation) {
        return switch (kind) {
            case MONEY -> MONEY;
            case SMALLMONEY -> new DataType(kind, 0, 10, 4, null);
            case DATETIME -> DATETIME;
            case TEXT, NTEXT -> text(kind, DataType.MAX, collation);
            case IMAGE, XML, JSON, GEOMETRY, GEOGRAPHY -> new DataType(kind, DataType.MAX, 0, 0, null);
            case HIERARCHYID -> new DataType(kind, 892, 0, 0, null);
            case ROWVERSION -> new DataType(kind, 8, 0, 0, null);
            default -> DataType.of(kind);
        };
    }

    private static int argument(List<Integer> arguments, int index, int fallback, int min, int max, int error) {
        int value = index < arguments.size() ? arguments.get(index) : fallback;
        if (value < min || value > max) {
            throw new SqlError(error, "The size, precision or scale " + value + " is invalid for this data type.");
        }
        return value;
    }

    public static String name(Kind kind) {
        return kind == Kind.ROWVERSION ? "timestamp" : kind.name().toLowerCase(Locale.ROOT);
    }

    public static String name(DataType type) {
        return name(type.kind());
    }

    public static boolean isUnicode(DataType type) {
        return type.kind() == Kind.NCHAR || type.kind() == Kind.NVARCHAR || type.kind() == Kind.NTEXT;
    }

    public static boolean isPadded(DataType type) {
        return switch (type.kind()) {
            case CHAR, NCHAR, BINARY, ROWVERSION -> true;
            default -> false;
        };
    }

    public static boolean isLegacyLob(DataType type) {
        return type.kind() == Kind.TEXT || type.kind() == Kind.NTEXT || type.kind() == Kind.IMAGE;
    }

    public static boolean isMoney(DataType type) {
        return type.kind() == Kind.MONEY || type.kind() == Kind.SMALLMONEY;
    }

    public static boolean isOldDateTime(DataType type) {
        return type.kind() == Kind.DATETIME || type.kind() == Kind.SMALLDATETIME;
    }

    /** The longest length short of max. */
    public static int longest(DataType type) {
        return isUnicode(type) ? 4000 : 8000;
    }

    public static int userTypeId(Kind kind) {
        return switch (kind) {
            case IMAGE -> 34;
            case TEXT -> 35;
            case UNIQUEIDENTIFIER -> 36;
            case DATE -> 40;
            case TIME -> 41;
            case DATETIME2 -> 42;
            case DATETIMEOFFSET -> 43;
            case TINYINT -> 48;
            case SMALLINT -> 52;
            case INT -> 56;
            case SMALLDATETIME -> 58;
            case REAL -> 59;
            case MONEY -> 60;
            case DATETIME -> 61;
            case FLOAT -> 62;
            case SQL_VARIANT -> 98;
            case NTEXT -> 99;
            case BIT -> 104;
            case DECIMAL -> 106;
            case NUMERIC -> 108;
            case SMALLMONEY -> 122;
            case BIGINT -> 127;
            case HIERARCHYID -> 128;
            case GEOMETRY -> 129;
            case GEOGRAPHY -> 130;
            case VARBINARY -> 165;
            case VARCHAR -> 167;
            case BINARY -> 173;
            case CHAR -> 175;
            case ROWVERSION -> 189;
            case NVARCHAR -> 231;
            case NCHAR -> 239;
            case XML -> 241;
            case JSON -> 244;
            case VECTOR -> 255;
        };
    }

    public static int systemTypeId(DataType type) {
        return Family.CLR.includes(type) ? 240 : userTypeId(type.kind() == Kind.VECTOR ? Kind.VARBINARY : type.kind());
    }

    /** In bytes, as sys.columns gives it. */
    public static int maxLength(DataType type) {
        int timeBytes = type.scale() <= 2 ? 3 : type.scale() <= 4 ? 4 : 5;
        return switch (type.kind()) {
            case BIT, TINYINT -> 1;
            case SMALLINT -> 2;
            case DATE -> 3;
            case INT, REAL, SMALLMONEY, SMALLDATETIME -> 4;
            case BIGINT, FLOAT, MONEY, DATETIME, ROWVERSION -> 8;
            case DECIMAL, NUMERIC ->
                type.precision() <= 9 ? 5 : type.precision() <= 19 ? 9 : type.precision() <= 28 ? 13 : 17;
            case TIME -> timeBytes;
            case DATETIME2 -> timeBytes + 3;
            case DATETIMEOFFSET -> timeBytes + 5;
            case UNIQUEIDENTIFIER, TEXT, NTEXT, IMAGE -> 16;
            case SQL_VARIANT -> 8016;
            case VECTOR -> 8 + 4 * type.length();
            case NCHAR, NVARCHAR -> type.length() == DataType.MAX ? DataType.MAX : 2 * type.length();
            default -> type.length();
        };
    }

    public static int precision(DataType type) {
        int fraction = type.scale() == 0 ? 0 : type.scale() + 1;
        return switch (type.kind()) {
            case BIT -> 1;
            case TINYINT -> 3;
            case SMALLINT -> 5;
            case INT, SMALLMONEY, DATE -> 10;
            case BIGINT, MONEY -> 19;
            case REAL -> 24;
            case FLOAT -> 53;
            case DECIMAL, NUMERIC -> type.precision();
            case SMALLDATETIME -> 16;
            case DATETIME -> 23;
            case TIME -> 8 + fraction;
            case DATETIME2 -> 19 + fraction;
            case DATETIMEOFFSET -> 26 + fraction;
            default -> 0;
        };
    }

    public static int scale(DataType type) {
        return isMoney(type) ? 4 : type.kind() == Kind.DATETIME ? 3 : type.scale();
    }
}
