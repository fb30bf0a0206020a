package io.ctsync.source.guard;

import io.ctsync.common.config.NamePattern;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.Column;
import io.ctsync.common.sqlserver.CatalogColumn;
import io.ctsync.common.sqlserver.ColumnCatalog;
import io.ctsync.source.catalog.CatalogTable;
import io.ctsync.source.config.Selection;
import io.ctsync.source.config.SourceConfig;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the guards that match nothing. Each is a slip, or guarded something that now goes by another name. */
public final class UnmatchedGuards {
    private static final String IF_RENAMED = " If what it guarded was renamed, write the new name.";

    private UnmatchedGuards() {}

    public static List<String> ofTables(Selection selection, List<CatalogTable> tables) {
        return unmatched(
                        selection.tableExcludes(),
                        tables.stream().map(table -> table.name().toString()).toList())
                .map(pattern -> "'" + pattern + "' matches no table that this login can see. Correct it, or remove it."
                        + IF_RENAMED)
                .toList();
    }

    /** @param columns as schema.table.column */
    public static List<String> ofColumns(List<NamePattern> patterns, List<String> columns) {
        return unmatched(patterns, columns)
                .map(pattern -> "'" + pattern
                        + "' matches no column of a replicated table. Write schema.table.column, or a regular expression for all of it."
                        + IF_RENAMED)
                .toList();
    }

    public static String ofFilter(String table) {
        return "No replicated table is named " + table + ". Write the key as " + SourceConfig.ROW_FILTER_PREFIX
                + "<schema>.<table>." + IF_RENAMED;
    }

    /**
     * An exclusion may also name a column of a table that isn't sent just now, so that nobody has to remove it.
     *
     * @param columns as schema.table.column, those that were read already
     */
    public static List<String> ofExclusions(
            SqlSession session, Selection selection, List<CatalogTable> tables, List<String> columns)
            throws SQLException {
        if (ofColumns(selection.columnExcludes(), columns).isEmpty()) {
            return List.of();
        }
        Map<Integer, List<CatalogColumn>> all = ColumnCatalog.read(
                session, tables.stream().map(CatalogTable::objectId).toList());
        return ofColumns(
                selection.columnExcludes(),
                tables.stream()
                        .flatMap(table -> all.getOrDefault(table.objectId(), List.of()).stream()
                                .map(found ->
                                        table.name() + "." + found.column().name()))
                        .toList());
    }

    /** @param columns those of the selected tables, by object id */
    static List<String> all(
            SqlSession session, Selection selection, List<CatalogTable> tables, Map<Integer, List<Column>> columns)
            throws SQLException {
        List<String> names = tables.stream()
                .flatMap(table -> columns.getOrDefault(table.objectId(), List.of()).stream()
                        .map(column -> table.name() + "." + column.name()))
                .toList();
        List<String> problems = new ArrayList<>();
        ofTables(selection, tables).forEach(problem -> problems.add(SourceConfig.TABLE_EXCLUDE + ": " + problem));
        ofExclusions(session, selection, tables, names)
                .forEach(problem -> problems.add(SourceConfig.COLUMN_EXCLUDE + ": " + problem));
        selection.filters().keySet().stream()
                .filter(name -> tables.stream()
                        .noneMatch(table -> table.name().toString().equalsIgnoreCase(name)))
                .forEach(name -> problems.add(SourceConfig.ROW_FILTER_PREFIX + name + ": " + ofFilter(name)));
        return problems;
    }

    private static Stream<NamePattern> unmatched(List<NamePattern> patterns, List<String> names) {
        return patterns.stream().filter(pattern -> names.stream().noneMatch(pattern::matches));
    }
}
