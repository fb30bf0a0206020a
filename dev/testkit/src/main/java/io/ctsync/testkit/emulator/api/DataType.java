package io.ctsync.testkit.emulator.api;

import org.jspecify.annotations.Nullable;

/**
 * A SQL Server type.
 *
 * @param length characters for (n)char and (n)varchar, bytes for (var)binary, dimensions for vector, or {@link #MAX}
 * @param scale digits after the point for decimals, and of the fractional second for times
 * @param collation set for character types only
 */
public record DataType(
        Kind kind,
        int length,
        int precision,
        int scale,
        @Nullable String collation) {
    public static final int MAX = -1;

    public static DataType of(Kind kind) {
        return new DataType(kind, 0, 0, 0, null);
    }

    /** Each group's comment names the Java class of its values. */
    public enum Kind {
        // Boolean
        BIT,
        // Long
        TINYINT,
        SMALLINT,
        INT,
        BIGINT,
        // BigDecimal, at the type's scale
        DECIMAL,
        NUMERIC,
        MONEY,
        SMALLMONEY,
        // Double
        REAL,
        FLOAT,
        // String; a vector is its JSON array, with every float32 digit
        CHAR,
        VARCHAR,
        TEXT,
        NCHAR,
        NVARCHAR,
        NTEXT,
        XML,
        JSON,
        VECTOR,
        // byte[]
        BINARY,
        VARBINARY,
        IMAGE,
        ROWVERSION,
        HIERARCHYID,
        GEOMETRY,
        GEOGRAPHY,
        // UUID
        UNIQUEIDENTIFIER,
        // LocalDate
        DATE,
        // LocalTime
        TIME,
        // LocalDateTime; a datetime holds its 1/300 s ticks rounded to 100 ns
        SMALLDATETIME,
        DATETIME,
        DATETIME2,
        // OffsetDateTime
        DATETIMEOFFSET,
        // Variant
        SQL_VARIANT
    }
}
