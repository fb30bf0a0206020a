package io.ctsync.sink.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.ctsync.common.model.Column;
import io.ctsync.common.model.Origin;
import io.ctsync.common.model.SqlType;
import io.ctsync.common.wire.RecordVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Which destination column each column of a source table feeds. It is what tells a rename from a drop and an add.
 *
 * @param links also those of columns that have since been dropped
 * @param foreignRowsSince the generation in which the table was found with rows that the sink didn't write; null if it has none
 * @param exactColumns by a destination column's name, that of the text column which keeps the values that it can't hold
 * @param tableId the destination table's object id or OID, or 0 if it wasn't noted
 */
public record ColumnLineage(
        @JsonProperty("origin") Origin origin,
        @JsonProperty("createdBySink") boolean createdBySink,
        @JsonProperty("tableCreated") long tableCreated,
        @JsonProperty("generation") long generation,
        @JsonProperty("definition") long definition,
        @JsonProperty("links") List<Link> links,

        @JsonProperty("foreignRowsSince") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Long foreignRowsSince,

        @JsonProperty("exactColumns") @JsonInclude(JsonInclude.Include.NON_EMPTY)
        Map<String, String> exactColumns,

        @JsonProperty("tableId") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        long tableId) {
    public ColumnLineage {
        exactColumns = Objects.requireNonNullElse(exactColumns, Map.of());
    }

    /** The lineage of a source table that has claimed its destination, and whose columns aren't known yet. */
    public static ColumnLineage claim(Origin origin, boolean createdBySink, boolean foreignRows) {
        return new ColumnLineage(origin, createdBySink, 0, 0, 0, List.of(), foreignRows ? 0L : null, Map.of(), 0);
    }

    /**
     * @param wanted the name that the source and the config ask for
     * @param column the name that the destination has
     * @param type the source's, as {@code collation} and {@code nullable} are
     * @param dropped whether the source no longer sends the column
     */
    public record Link(
            @JsonProperty("id") int id,
            @JsonProperty("wanted") String wanted,
            @JsonProperty("column") String column,
            @JsonProperty("type") String type,
            @JsonProperty("collation") @Nullable String collation,
            @JsonProperty("nullable") boolean nullable,

            @JsonProperty("dropped") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
            boolean dropped) {
        public static Link of(Column source, String wanted, String column) {
            SqlType type = source.type();
            return new Link(
                    source.id(), wanted, column, type.declaration(), type.collation(), source.nullable(), false);
        }

        public Link renamed(Map<String, String> columns) {
            return new Link(id, wanted, columns.getOrDefault(column, column), type, collation, nullable, dropped);
        }

        public Link asDropped() {
            return new Link(id, wanted, column, type, collation, nullable, true);
        }
    }

    /** For a table that was rebuilt, where only the names carry over. A column that is gone gets an id that none has. */
    public List<Link> matchedByName(List<Column> columns, Function<Column, String> wantedName) {
        Map<String, Integer> ids = new HashMap<>();
        columns.forEach(column -> ids.put(wantedName.apply(column), column.id()));
        List<Link> matched = new ArrayList<>();
        for (Link link : links) {
            Integer id = link.wanted().equalsIgnoreCase(link.column()) ? ids.remove(link.wanted()) : null;
            int next = id == null ? -1 - matched.size() : id;
            matched.add(
                    new Link(next, link.wanted, link.column, link.type, link.collation, link.nullable, link.dropped));
        }
        return matched;
    }

    /** The same lineage after columns of the destination table were renamed, or exact columns added. */
    public ColumnLineage afterDdl(Map<String, String> renames, Map<String, String> exact) {
        List<Link> next = links.stream().map(link -> link.renamed(renames)).toList();
        return new ColumnLineage(
                origin, createdBySink, tableCreated, generation, definition, next, foreignRowsSince, exact, tableId);
    }

    /** The same lineage after the source's table has got another definition. */
    public ColumnLineage following(RecordVersion stamp, List<Link> next) {
        long created = stamp.tableCreated();
        return new ColumnLineage(
                origin,
                createdBySink,
                created,
                stamp.generation(),
                stamp.definition(),
                next,
                foreignRowsSince,
                exactColumns,
                tableId);
    }

    /** The same lineage for a destination table that the sink has created anew. */
    public ColumnLineage ofNewTable() {
        return new ColumnLineage(origin, true, tableCreated, generation, definition, links, null, Map.of(), 0);
    }

    public ColumnLineage inTable(long id, @Nullable Long foreignSince) {
        return new ColumnLineage(
                origin, createdBySink, tableCreated, generation, definition, links, foreignSince, exactColumns, id);
    }
}
