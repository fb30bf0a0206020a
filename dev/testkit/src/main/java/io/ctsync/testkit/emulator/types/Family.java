package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.DataType;

/** Types that hold their values alike and convert alike. */
public enum Family {
    INTEGER,
    EXACT,
    APPROXIMATE,
    CHARACTER,
    BINARY,
    TEMPORAL,
    GUID,
    VARIANT,
    /** xml, json and vector. */
    DOCUMENT,
    /** hierarchyid, geometry and geography. */
    CLR;

    public static Family of(DataType type) {
        return switch (type.kind()) {
            case BIT, TINYINT, SMALLINT, INT, BIGINT -> INTEGER;
            case DECIMAL, NUMERIC, MONEY, SMALLMONEY -> EXACT;
            case REAL, FLOAT -> APPROXIMATE;
            case CHAR, VARCHAR, TEXT, NCHAR, NVARCHAR, NTEXT -> CHARACTER;
            case BINARY, VARBINARY, IMAGE, ROWVERSION -> BINARY;
            case DATE, TIME, SMALLDATETIME, DATETIME, DATETIME2, DATETIMEOFFSET -> TEMPORAL;
            case UNIQUEIDENTIFIER -> GUID;
            case SQL_VARIANT -> VARIANT;
            case XML, JSON, VECTOR -> DOCUMENT;
            case HIERARCHYID, GEOMETRY, GEOGRAPHY -> CLR;
        };
    }

    public boolean includes(DataType type) {
        return of(type) == this;
    }

    public boolean isNumber() {
        return this == INTEGER || this == EXACT || this == APPROXIMATE;
    }
}
