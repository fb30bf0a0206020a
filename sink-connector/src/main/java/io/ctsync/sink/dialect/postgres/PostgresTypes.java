package io.ctsync.sink.dialect.postgres;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.Kind;
import io.ctsync.common.model.SqlType;
import io.ctsync.sink.config.InexactMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The type map, both ways. docs/types.md has it as a table. */
final class PostgresTypes {
    static final int MAX_FRACTION_DIGITS = 6;

    private static final Pattern MODIFIERS = Pattern.compile("\\((\\d+)(?:,(-?\\d+))?\\)");

    private PostgresTypes() {}

    /** The column's type in format_type's spelling, so that it can be compared with the catalog's. */
    static String declaration(Column column, InexactMode mode) {
        SqlType type = column.type();
        // A key must stay distinct, whatever the mode.
        boolean exact = mode == InexactMode.TEXT || column.isKey();
        if ((exact && type.scale() > MAX_FRACTION_DIGITS && type.family() != Kind.Family.DECIMAL)
                || (mode == InexactMode.TEXT && type.kind() == Kind.DATETIMEOFFSET)) {
            return "text";
        }
        int digits = Math.min(type.scale(), MAX_FRACTION_DIGITS);
        return switch (type.kind()) {
            case BIT -> "boolean";
            case TINYINT, SMALLINT -> "smallint";
            case INT -> "integer";
            case BIGINT -> "bigint";
            case DECIMAL, NUMERIC, MONEY, SMALLMONEY ->
                type.size() == SqlType.MAX ? "numeric" : "numeric(" + type.size() + "," + type.scale() + ")";
            case REAL -> "real";
            case FLOAT -> "double precision";
            // With no length it keeps SQL Server's padding as it is, and still ignores it in comparisons.
            case CHAR, NCHAR -> "bpchar";
            case VARCHAR, NVARCHAR -> type.size() == SqlType.MAX ? "text" : "character varying(" + type.size() + ")";
            case TEXT, NTEXT, XML, HIERARCHYID -> "text";
            case JSON -> "json";
            case SQL_VARIANT -> "jsonb";
            case BINARY, VARBINARY, IMAGE, ROWVERSION, GEOMETRY, GEOGRAPHY -> "bytea";
            case UNIQUEIDENTIFIER -> "uuid";
            case DATE -> "date";
            case TIME -> "time(" + digits + ") without time zone";
            case SMALLDATETIME, DATETIME, DATETIME2 -> "timestamp(" + digits + ") without time zone";
            case DATETIMEOFFSET -> "timestamp(" + digits + ") with time zone";
            case VECTOR -> "real[]";
        };
    }

    /** A type that isn't listed, such as an enum, is given text, and judges it itself. */
    static SqlType equivalent(String declaration, @Nullable String collation) {
        Matcher modifiers = MODIFIERS.matcher(declaration);
        boolean bounded = modifiers.find();
        int size = bounded ? Integer.parseInt(modifiers.group(1)) : SqlType.MAX;
        int scale = bounded && modifiers.group(2) != null ? Integer.parseInt(modifiers.group(2)) : 0;
        int digits = Math.min(size, MAX_FRACTION_DIGITS);
        return switch (modifiers.replaceFirst("")) {
            case "boolean" -> SqlType.of(Kind.BIT);
            case "smallint" -> SqlType.of(Kind.SMALLINT);
            case "integer" -> SqlType.of(Kind.INT);
            case "bigint" -> SqlType.of(Kind.BIGINT);
            case "numeric" -> SqlType.of(Kind.DECIMAL, size, scale, null);
            case "money" -> SqlType.of(Kind.DECIMAL, 19, 2, null);
            case "real" -> SqlType.of(Kind.REAL);
            case "double precision" -> SqlType.of(Kind.FLOAT);
            case "character", "bpchar" -> SqlType.of(Kind.NCHAR, size, 0, collation);
            case "character varying" -> SqlType.of(Kind.NVARCHAR, size, 0, collation);
            case "name" -> SqlType.of(Kind.NVARCHAR, 63, 0, collation);
            case "json", "jsonb" -> SqlType.of(Kind.JSON);
            case "bytea" -> SqlType.of(Kind.VARBINARY);
            case "uuid" -> SqlType.of(Kind.UNIQUEIDENTIFIER);
            case "date" -> SqlType.of(Kind.DATE);
            case "time without time zone" -> SqlType.of(Kind.TIME, 0, digits, null);
            case "timestamp without time zone" -> SqlType.of(Kind.DATETIME2, 0, digits, null);
            case "timestamp with time zone" -> SqlType.of(Kind.DATETIMEOFFSET, 0, digits, null);
            case "real[]" -> SqlType.of(Kind.VECTOR);
            default -> SqlType.of(Kind.NVARCHAR, SqlType.MAX, 0, collation);
        };
    }
}
