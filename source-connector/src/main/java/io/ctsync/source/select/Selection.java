package io.ctsync.source.select;

import io.ctsync.common.Digest;
import io.ctsync.common.model.Column;
import io.ctsync.common.model.TableName;
import io.ctsync.source.sql.CallSql;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which tables, columns and rows the config asks for.
 *
 * @param filters conditions by schema.table
 */
public record Selection(
        List<NamePattern> tableIncludes,
        List<NamePattern> tableExcludes,
        List<NamePattern> columnIncludes,
        List<NamePattern> columnExcludes,
        Map<String, String> filters,
        Publications publications) {

    public boolean includes(TableName table) {
        String name = table.toString();
        return (tableIncludes.isEmpty() || matches(tableIncludes, name))
                && !matches(tableExcludes, name)
                && publications.admits(table)
                && !CallSql.isOwnTable(table);
    }

    public boolean includes(TableName table, Column column) {
        return column.isKey()
                || ((columnIncludes.isEmpty() || matches(columnIncludes, table + "." + column.name()))
                        && !excludes(table, column));
    }

    private boolean excludes(TableName table, Column column) {
        return matches(columnExcludes, table + "." + column.name());
    }

    public Optional<String> keyProblem(TableName table, Column column) {
        return column.isKey() && excludes(table, column)
                ? Optional.of(
                        "The column " + table + "." + column.name()
                                + " is excluded, but it is part of the primary key, which every record needs. Narrow the pattern, or exclude the table.")
                : Optional.empty();
    }

    public @Nullable RowFilter filter(TableName table) {
        String exact = filters.get(table.toString());
        return exact != null
                ? new RowFilter(exact)
                : filters.entrySet().stream()
                        .filter(filter -> filter.getKey().equalsIgnoreCase(table.toString()))
                        .map(filter -> new RowFilter(filter.getValue()))
                        .findFirst()
                        .orElse(null);
    }

    /** Changes whenever the column lists do. */
    public String columnRulesDigest() {
        return Digest.of(8, columnIncludes, columnExcludes);
    }

    private static boolean matches(List<NamePattern> patterns, String name) {
        return patterns.stream().anyMatch(pattern -> pattern.matches(name));
    }
}
