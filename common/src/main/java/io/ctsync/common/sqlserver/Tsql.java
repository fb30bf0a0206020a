package io.ctsync.common.sqlserver;

import io.ctsync.common.model.SqlType;
import io.ctsync.common.model.TableName;

/** Quoting for T-SQL. */
public final class Tsql {
    private Tsql() {}

    public static String quote(String identifier) {
        return "[" + identifier.replace("]", "]]") + "]";
    }

    public static String quote(TableName name) {
        return quote(name.schema()) + "." + quote(name.table());
    }

    public static String literal(String text) {
        return "N'" + text.replace("'", "''") + "'";
    }

    /** A type as a column definition needs it. */
    public static String withCollation(SqlType type) {
        return type.declaration() + collate(type);
    }

    static String collate(SqlType type) {
        return type.collation() == null ? "" : " COLLATE " + type.collation();
    }
}
