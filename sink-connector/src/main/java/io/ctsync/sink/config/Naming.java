package io.ctsync.sink.config;

import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The names that the config gives destination tables and columns. */
public record Naming(String format, NameMap schemas, NameMap tables, NameMap columns) {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{([^}]*)}");
    /** Splits at the dot that isn't inside a placeholder. */
    private static final Pattern SCHEMA_AND_TABLE =
            Pattern.compile("(?:((?:\\$\\{[^}]*}|[^.])++)\\.)?((?:\\$\\{[^}]*}|[^.])++)");

    private static final List<String> PLACEHOLDERS =
            List.of("source.name", "source.db", "source.schema", "source.table", "topic");

    public static void checkFormat(String key, @Nullable Object value) {
        String format = Objects.toString(value, "");
        if (!SCHEMA_AND_TABLE.matcher(format).matches()
                || !PLACEHOLDER.matcher(format).results().allMatch(found -> PLACEHOLDERS.contains(found.group(1)))) {
            throw new ConfigException(
                    key, value, "Write table or schema.table, with only these placeholders: " + PLACEHOLDERS);
        }
    }

    /** Whether table names depend on the topic. If so, a control record can't tell which table it would define. */
    public boolean dependsOnTopic() {
        return format.contains("${topic}");
    }

    public TableName table(Origin origin, String topic, String defaultSchema) {
        TableName source = origin.name();
        Optional<List<String>> mapped = tables.get(source.schema(), source.table());
        if (mapped.isPresent()) {
            return new TableName(mapped.get().get(0), mapped.get().get(1));
        }
        String schema = schemas.get(source.schema()).map(to -> to.get(0)).orElse(source.schema());
        List<String> values = List.of(origin.server(), origin.database(), schema, source.table(), topic);
        UnaryOperator<String> fill = part -> PLACEHOLDER
                .matcher(part)
                .replaceAll(found -> Matcher.quoteReplacement(values.get(PLACEHOLDERS.indexOf(found.group(1)))));
        MatchResult parts =
                SCHEMA_AND_TABLE.matcher(format).results().findFirst().orElseThrow();
        String filledSchema = parts.group(1) == null ? "" : fill.apply(parts.group(1));
        // SQL Server can't have a schema named public, which is PostgreSQL's default one.
        return new TableName(
                filledSchema.isEmpty() || filledSchema.equals("public") ? defaultSchema : filledSchema,
                fill.apply(parts.group(2)));
    }

    /** Those that the config maps one by one, from the source's name to the destination's. */
    public Map<TableName, TableName> mappedTables() {
        Map<TableName, TableName> mapped = new TreeMap<>();
        for (List<String> from : tables.names()) {
            List<String> to = tables.get(from.get(0), from.get(1)).orElseThrow();
            mapped.put(new TableName(from.get(0), from.get(1)), new TableName(to.get(0), to.get(1)));
        }
        return mapped;
    }

    public String column(Origin origin, String column) {
        return columns.get(origin.name().schema(), origin.name().table(), column)
                .map(to -> to.get(0))
                .orElse(column);
    }
}
