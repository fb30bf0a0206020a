package io.ctsync.common.sqlserver;

import io.ctsync.common.model.SqlType;
import java.util.List;

/** The select-list entries that read one column exactly. {@link ValueReader} takes them apart again. */
public final class ValueSql {
    private ValueSql() {}

    public static List<String> select(SqlType type, String column) {
        return switch (type.kind()) {
            // The server converts code pages: Java's differ from it, as in the five unassigned bytes of 1252.
            case CHAR, VARCHAR, TEXT, NTEXT, XML, JSON, HIERARCHYID ->
                List.of("CAST(" + column + " AS nvarchar(" + (type.size() > 4000 ? "max" : type.size()) + "))");
            case IMAGE, GEOMETRY, GEOGRAPHY -> List.of("CAST(" + column + " AS varbinary(max))");
            // The cast covers user-defined CLR types, which are described as varbinary(max).
            case VARBINARY -> List.of(type.size() == SqlType.MAX ? "CAST(" + column + " AS varbinary(max))" : column);
            // The driver shifts this type in the ten days that the Gregorian reform skipped.
            case DATETIMEOFFSET -> List.of(timeText(column));
            case SQL_VARIANT -> variant(column);
            default -> List.of(column);
        };
    }

    /** The driver blurs a variant's base type and can't read all of them, so the server takes it apart. */
    private static List<String> variant(String column) {
        String base = property(column, "BaseType", "nvarchar(128)");
        String text = "CASE WHEN " + base + " IN (N'real', N'float', N'binary', N'varbinary') THEN NULL"
                + " WHEN " + base + " IN (N'money', N'smallmoney') THEN CAST(CAST(CAST(" + column
                + " AS money) AS decimal(19,4)) AS nvarchar(40))"
                + " WHEN " + base + " = N'date' THEN " + timeText("CAST(" + column + " AS date)")
                + " WHEN " + base + " = N'time' THEN " + timeText("CAST(" + column + " AS time(7))")
                + " WHEN " + base + " IN (N'smalldatetime', N'datetime') THEN "
                + timeText("CAST(" + column + " AS datetime)")
                + " WHEN " + base + " = N'datetime2' THEN " + timeText("CAST(" + column + " AS datetime2(7))")
                + " WHEN " + base + " = N'datetimeoffset' THEN " + timeText("CAST(" + column + " AS datetimeoffset(7))")
                + " ELSE CAST(" + column + " AS nvarchar(max)) END";
        return List.of(
                base,
                property(column, "MaxLength", "int"),
                property(column, "Precision", "int"),
                property(column, "Scale", "int"),
                property(column, "Collation", "nvarchar(128)"),
                text,
                "CASE WHEN " + base + " IN (N'real', N'float') THEN CAST(" + column + " AS float) END",
                "CASE WHEN " + base + " IN (N'binary', N'varbinary') THEN CAST(" + column + " AS varbinary(8000)) END");
    }

    private static String property(String column, String property, String type) {
        return "CAST(SQL_VARIANT_PROPERTY(" + column + ", '" + property + "') AS " + type + ")";
    }

    private static String timeText(String expression) {
        return "CONVERT(nvarchar(40), " + expression + ", 121)";
    }
}
