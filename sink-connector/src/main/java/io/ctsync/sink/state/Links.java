package io.ctsync.sink.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.ctsync.common.model.Column;
import io.ctsync.common.model.Origin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which destination column each column of a source table feeds. It is what tells a rename from a drop and an add.
 *
 * @param links also those of columns that have since been dropped
 */
public record Links(
        @JsonProperty("origin") Origin origin,
        @JsonProperty("createdBySink") boolean createdBySink,
        @JsonProperty("tableCreated") long tableCreated,
        @JsonProperty("generation") long generation,
        @JsonProperty("definition") long definition,
        @JsonProperty("links") List<Link> links) {
    /**
     * @param wanted the name that the source and the config ask for
     * @param column the name that the destination has
     * @param type the source's, as {@code collation} and {@code nullable} are
     */
    public record Link(
            @JsonProperty("id") int id,
            @JsonProperty("wanted") String wanted,
            @JsonProperty("column") String column,
            @JsonProperty("type") String type,
            @JsonProperty("collation") @Nullable String collation,
            @JsonProperty("nullable") boolean nullable) {
        public Link renamed(Map<String, String> columns) {
            return new Link(id, wanted, columns.getOrDefault(column, column), type, collation, nullable);
        }
    }

    /** For a table that was rebuilt, where only the names carry over. A column that is gone gets an id that none has. */
    public List<Link> matchedByName(List<Column> columns, Function<Column, String> wantedName) {
        Map<String, Integer> ids = new HashMap<>();
        columns.forEach(column -> ids.put(wantedName.apply(column), column.id()));
        List<Link> matched = new ArrayList<>();
        for (Link link : links) {
            Integer id = link.wanted().equalsIgnoreCase(link.column()) ? ids.remove(link.wanted()) : null;
            matched.add(new Link(
                    id == null ? -1 - matched.size() : id,
                    link.wanted(),
                    link.column(),
                    link.type(),
                    link.collation(),
                    link.nullable()));
        }
        return matched;
    }

    public Links renamed(Map<String, String> columns) {
        return new Links(
                origin,
                createdBySink,
                tableCreated,
                generation,
                definition,
                links.stream().map(link -> link.renamed(columns)).toList());
    }
}
