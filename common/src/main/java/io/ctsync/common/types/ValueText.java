package io.ctsync.common.types;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.ctsync.common.Json;
import io.ctsync.common.LoneSurrogates;
import io.ctsync.common.model.SqlType;
import io.ctsync.common.model.Variant;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The one exact text form of each value, the same in every time zone and locale. */
public final class ValueText {
    private ValueText() {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record VariantJson(
            @JsonProperty("type") String type,
            @JsonProperty("value") String value,
            @JsonProperty("collation") @Nullable String collation) {}

    public static String format(Object value) {
        if (value instanceof String text) {
            return text;
        } else if (value instanceof Boolean bit) {
            return bit ? "1" : "0";
        } else if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        } else if (value instanceof byte[] bytes) {
            return HexFormat.of().formatHex(bytes);
        } else if (value instanceof UUID guid) {
            return guid.toString().toUpperCase(Locale.ROOT);
        } else if (value instanceof LocalTime time) {
            // toString() leaves out zero seconds, which SQL Server's ISO 8601 form needs.
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        } else if (value instanceof LocalDateTime timestamp) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(timestamp);
        } else if (value instanceof OffsetDateTime timestamp) {
            return format(timestamp.toLocalDateTime())
                    + (timestamp.getOffset().getTotalSeconds() == 0
                            ? "+00:00"
                            : timestamp.getOffset().getId());
        } else if (value instanceof float[] vector) {
            return Json.write(vector);
        } else if (value instanceof Variant variant) {
            return Json.write(new VariantJson(
                    variant.type().declaration(),
                    format(variant.value()),
                    variant.type().collation()));
        }
        return value.toString();
    }

    public static Object parse(SqlType type, String text) {
        return switch (type.family()) {
            case BOOLEAN -> Long.parseLong(text) != 0;
            case INTEGER -> Long.valueOf(text);
            case DECIMAL -> new BigDecimal(text);
            case FLOAT -> Double.valueOf(text);
            case TEXT -> text;
            case BYTES -> HexFormat.of().parseHex(text);
            case GUID -> UUID.fromString(text);
            case DATE -> LocalDate.parse(text);
            case TIME -> LocalTime.parse(text);
            case TIMESTAMP -> LocalDateTime.parse(text);
            case OFFSET_TIMESTAMP -> OffsetDateTime.parse(text);
            case VECTOR -> Json.read(text, float[].class);
            case VARIANT -> parseVariant(text);
        };
    }

    /** A key as messages show it, such as (id=7, code=ab). */
    public static String describeKey(List<String> names, List<?> values) {
        StringJoiner text = new StringJoiner(", ", "(", ")");
        for (int i = 0; i < names.size(); i++) {
            text.add(names.get(i) + "=" + (values.get(i) == null ? "NULL" : format(values.get(i))));
        }
        return LoneSurrogates.escaped(text.toString());
    }

    private static Variant parseVariant(String text) {
        VariantJson json = Json.read(text, VariantJson.class);
        SqlType base = SqlType.parse(json.type(), json.collation());
        return new Variant(base, parse(base, json.value()));
    }
}
