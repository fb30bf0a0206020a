package io.ctsync.common.sqlserver;

import io.ctsync.common.model.SqlType;
import io.ctsync.common.model.Variant;
import io.ctsync.common.types.ValueText;
import java.sql.Types;

/**
 * The four forms in which values go to SQL Server, as parameters or by bulk copy. Everything else is converted there,
 * because the driver shifts old dates, rounds times and encodes varchar in the wrong code page.
 */
public enum Carrier {
    WHOLE(Types.BIGINT),
    FLOATING(Types.DOUBLE),
    CHARACTERS(Types.NVARCHAR),
    OCTETS(Types.VARBINARY);

    private final int jdbcType;

    Carrier(int jdbcType) {
        this.jdbcType = jdbcType;
    }

    public int jdbcType() {
        return jdbcType;
    }

    /** A variant goes in the carrier of its base type. */
    public static Carrier of(SqlType type) {
        return switch (type.family()) {
            case BOOLEAN, INTEGER -> WHOLE;
            case FLOAT -> FLOATING;
            case BYTES -> OCTETS;
            default -> CHARACTERS;
        };
    }

    /** The Long, Double, String or byte[] that carries a value. */
    public static Object load(Object value) {
        if (value instanceof Variant variant) {
            return load(variant.value());
        } else if (value instanceof Boolean bit) {
            return bit ? 1L : 0L;
        }
        return value instanceof Long || value instanceof Double || value instanceof byte[]
                ? value
                : ValueText.format(value);
    }

    /** The expression that turns a carried value back into its type. */
    public static String unload(SqlType type, String carried) {
        return switch (type.kind()) {
            // Style 1 keeps whitespace between elements.
            case XML -> "CONVERT(xml, " + carried + ", 1)";
            // The types ntext and image take nvarchar(max) and varbinary(max) on assignment, so they need no cast.
            case TEXT -> "CAST(" + carried + Tsql.collate(type) + " AS varchar(max))";
            case NTEXT, IMAGE -> carried;
            case ROWVERSION -> "CAST(" + carried + " AS binary(8))";
            // COLLATE comes first, since it picks the code page that the cast converts to.
            default -> "CAST(" + carried + Tsql.collate(type) + " AS " + type.declaration() + ")";
        };
    }

    public static String unloadVariant(SqlType base, String carried) {
        return "CAST(" + unload(base, carried) + " AS sql_variant)";
    }

    /** A parameter of exactly the column's type: any other can miss equal values or turn a seek into a scan. */
    public static String parameter(SqlType type, Object value) {
        return value instanceof Variant variant ? unloadVariant(variant.type(), "?") : unload(type, "?");
    }
}
