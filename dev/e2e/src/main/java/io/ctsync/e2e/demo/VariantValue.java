package io.ctsync.e2e.demo;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A sql_variant of one of the base types that the demo writes, the same whichever database it was read from.
 *
 * @param collation empty for all but strings
 */
record VariantValue(String type, String collation, String value) {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** What to select on SQL Server. The driver would pass a variant's dates through the JVM's time zone. */
    static List<String> expressions(String column) {
        String baseType = property(column, "BaseType", "nvarchar(128)");
        return List.of(
                column,
                "CASE WHEN " + baseType + " IN ('date', 'datetime2') THEN CAST(" + column + " AS datetime2(7)) END",
                baseType,
                property(column, "Precision", "int"),
                property(column, "Scale", "int"),
                property(column, "MaxLength", "int"),
                property(column, "Collation", "nvarchar(128)"));
    }

    private static String property(String column, String name, String type) {
        return "CAST(SQL_VARIANT_PROPERTY(" + column + ", '" + name + "') AS " + type + ")";
    }

    /** From the values of {@link #expressions}. */
    static @Nullable VariantValue fromSqlServer(List<Object> selected) {
        if (selected.get(0) == null) {
            return null;
        }
        String base = (String) selected.get(2);
        String type = switch (base) {
            case "decimal" -> base + "(" + selected.get(3) + "," + selected.get(4) + ")";
            case "datetime2" -> base + "(" + selected.get(4) + ")";
            case "varchar", "varbinary" -> base + "(" + selected.get(5) + ")";
            case "nvarchar" -> base + "(" + (Integer) selected.get(5) / 2 + ")";
            default -> base;
        };
        return of(type, Objects.toString(selected.get(6), ""), selected.get(selected.get(1) == null ? 0 : 1));
    }

    /** From the jsonb that PostgreSQL holds. */
    static @Nullable VariantValue fromJson(@Nullable String text) {
        if (text == null) {
            return null;
        }
        JsonNode json;
        try {
            json = JSON.readTree(text);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
        String type = json.required("type").asText();
        String value = json.required("value").asText();
        Object parsed = switch (type.replaceFirst("\\(.*", "")) {
            case "bit" -> Integer.parseInt(value) != 0;
            case "float" -> Double.valueOf(value);
            case "date" -> LocalDate.parse(value).atStartOfDay();
            case "datetime2" -> LocalDateTime.parse(value);
            default -> value;
        };
        return of(type, json.path("collation").asText(), parsed);
    }

    private static VariantValue of(String type, String collation, Object value) {
        return new VariantValue(
                type, collation, value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString());
    }
}
