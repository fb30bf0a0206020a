package io.ctsync.source.inspect;

import static java.util.stream.Collectors.joining;

import io.ctsync.common.config.NamePattern;
import io.ctsync.common.config.Problems;
import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.Column;
import io.ctsync.common.model.TableName;
import io.ctsync.common.sqlserver.CatalogColumn;
import io.ctsync.common.sqlserver.ColumnCatalog;
import io.ctsync.source.catalog.Catalog;
import io.ctsync.source.catalog.CatalogTable;
import io.ctsync.source.catalog.Database;
import io.ctsync.source.catalog.HiddenDataCheck;
import io.ctsync.source.catalog.PermissionCheck;
import io.ctsync.source.config.RowFilter;
import io.ctsync.source.config.Selection;
import io.ctsync.source.config.SnapshotMode;
import io.ctsync.source.config.SourceConfig;
import io.ctsync.source.guard.UnmatchedGuards;
import io.ctsync.source.sql.FixSql;
import io.ctsync.source.sql.TableSql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;

/** Connect's validate call: finds what stands between this config and a running source. */
public final class SourceValidator {
    private static final int MAX_LISTED = 20;

    private final Problems problems;
    private final Endpoint endpoint;
    private final Selection selection;
    private final SqlSession session;
    private final Catalog catalog;
    private final boolean needsSnapshots;
    private final HiddenDataCheck hiddenData;

    private SourceValidator(Problems problems, SourceConfig config, SqlSession session) {
        this.problems = problems;
        this.endpoint = config.endpoint();
        this.selection = config.selection();
        this.session = session;
        this.needsSnapshots = config.readsSnapshots();
        this.catalog = new Catalog(session);
        this.hiddenData = new HiddenDataCheck(session, config);
    }

    /**
     * Refuses a key that was meant as a guard, since Connect can start a connector with a config that it never
     * validated.
     */
    public static void requireGuardsUnderstood(Map<String, String> properties) {
        SourceConfig.spelling().requireNoRefusals(properties.keySet());
        new SourceConfig(properties)
                .undeclaredPublications().values().stream().findFirst().ifPresent(problem -> {
                    throw new ConnectException(problem);
                });
    }

    public static Problems validate(Map<String, String> properties) {
        Problems problems = new Problems(SourceConfig.definition(), SourceConfig.spelling(), properties);
        if (Objects.toString(properties.get("errors.tolerance"), "").strip().equalsIgnoreCase("all")) {
            problems.add(
                    "errors.tolerance",
                    "With 'all', Connect skips a change that it fails to send, and the copy is no longer exact. Use 'none'.");
        }
        if (problems.isEmpty()) {
            SourceConfig config = new SourceConfig(properties);
            config.undeclaredPublications().forEach(problems::add);
            PublicationValidator.checkConfig(problems, config, properties);
            CallValidator.configProblem(config).ifPresent(problem -> problems.add(SourceConfig.CALLS, problem));
            if (config.getLong(SourceConfig.START_VERSION) >= 0 && config.snapshotMode() != SnapshotMode.NO_DATA) {
                problems.add(
                        SourceConfig.START_VERSION,
                        "It needs " + SourceConfig.SNAPSHOT_MODE + "=no_data. Set that, or remove it.");
            }
            try (SqlSession session =
                    config.endpoint().openSqlServer(SourceConfig.APPLICATION, Endpoint.VALIDATION_LOGIN_SECONDS)) {
                new SourceValidator(problems, config, session).check();
                CallValidator.checkTables(problems, config, session);
            } catch (SQLException e) {
                problems.addConnectionFailure(config.endpoint(), e);
            }
        }
        return problems;
    }

    private void check() throws SQLException {
        Database database = catalog.database();
        database.problems(needsSnapshots).forEach(problem -> problems.add(Endpoint.URL, problem));
        List<CatalogTable> all = catalog.allTables();
        List<CatalogTable> selected = all.stream()
                .filter(table -> table.tracked() && selection.includes(table.name()))
                .toList();
        for (NamePattern pattern : selection.tableIncludes()) {
            checkPattern(database, pattern, all);
        }
        UnmatchedGuards.ofTables(selection, all).forEach(problem -> problems.add(SourceConfig.TABLE_EXCLUDE, problem));
        if (all.stream().anyMatch(CatalogTable::tracked) && problems.isEmpty()) {
            PublicationValidator.checkTables(problems, selection.publications(), selected, session);
        }
        if (selected.isEmpty() && problems.isEmpty()) {
            boolean excluded =
                    !selection.tableExcludes().isEmpty() && all.stream().anyMatch(CatalogTable::tracked);
            problems.add(
                    excluded ? SourceConfig.TABLE_EXCLUDE : SourceConfig.TABLE_INCLUDE,
                    excluded
                            ? "It leaves no tracked table to replicate. Remove a pattern."
                            : "No table in " + database.name() + " is tracked. " + advice(database, all));
        }
        Map<Integer, List<CatalogColumn>> columns = ColumnCatalog.read(
                session, selected.stream().map(CatalogTable::objectId).toList());
        new PermissionCheck(session, database, selection)
                .problems(selected, columns).stream()
                        .limit(MAX_LISTED)
                        .forEach(problem -> problems.add(Endpoint.USER, problem));
        checkColumns(selected, columns, all);
        if (problems.isEmpty()) {
            checkFilters(selected, all);
        }
        if (problems.isEmpty()) {
            checkHiddenData(selected, columns);
        }
    }

    private void checkPattern(Database database, NamePattern pattern, List<CatalogTable> all) {
        List<CatalogTable> matches = all.stream()
                .filter(table -> pattern.matches(table.name().toString()))
                .toList();
        if (matches.isEmpty()) {
            problems.add(
                    SourceConfig.TABLE_INCLUDE,
                    "'" + pattern + "' matches no table in " + database.name()
                            + ". Write schema.table, or a regular expression for all of it. "
                            + advice(database, List.of()));
        } else if (matches.stream().noneMatch(CatalogTable::tracked)) {
            problems.add(
                    SourceConfig.TABLE_INCLUDE,
                    "Change Tracking is off for what '" + pattern + "' matches. " + advice(database, matches));
        }
    }

    private static String advice(Database database, List<CatalogTable> untracked) {
        if (untracked.isEmpty()) {
            return "A login sees only the tables that it has a permission on; for those in dbo, run: "
                    + FixSql.grantOnSchema("dbo", database.user());
        }
        return "A table needs a primary key, and then: "
                + untracked.stream()
                        .limit(MAX_LISTED)
                        .map(table -> FixSql.enableTracking(table.name()))
                        .collect(joining(" "));
    }

    /** A misspelt exclusion would leak the column, so every pattern must match. */
    private void checkColumns(
            List<CatalogTable> tables, Map<Integer, List<CatalogColumn>> columns, List<CatalogTable> all)
            throws SQLException {
        List<String> names = new ArrayList<>();
        for (CatalogTable table : tables) {
            for (CatalogColumn column : columns.getOrDefault(table.objectId(), List.of())) {
                names.add(table.name() + "." + column.column().name());
                selection
                        .keyProblem(table.name(), column.column())
                        .ifPresent(problem -> problems.add(SourceConfig.COLUMN_EXCLUDE, problem));
            }
        }
        UnmatchedGuards.ofColumns(selection.columnIncludes(), names)
                .forEach(problem -> problems.add(SourceConfig.COLUMN_INCLUDE, problem));
        UnmatchedGuards.ofExclusions(session, selection, all, names)
                .forEach(problem -> problems.add(SourceConfig.COLUMN_EXCLUDE, problem));
    }

    private void checkHiddenData(List<CatalogTable> tables, Map<Integer, List<CatalogColumn>> columns)
            throws SQLException {
        Set<Integer> toCount = hiddenData.worthCounting(tables);
        for (CatalogTable table : tables) {
            List<CatalogColumn> all = columns.getOrDefault(table.objectId(), List.of());
            List<Column> sent = all.stream()
                    .map(CatalogColumn::column)
                    .filter(column -> selection.includes(table.name(), column))
                    .toList();
            Optional<String> problem = hiddenData.ofColumns(table.name(), all, sent);
            if (problem.isEmpty() && toCount.contains(table.objectId())) {
                problem = hiddenData.ofRows(table.name(), Column.keyOf(sent), 0);
            }
            problem.ifPresent(message -> problems.add(Endpoint.USER, message));
        }
    }

    private void checkFilters(List<CatalogTable> tables, List<CatalogTable> all) throws SQLException {
        for (Map.Entry<String, String> filter : selection.filters().entrySet()) {
            String key = SourceConfig.ROW_FILTER_PREFIX + filter.getKey();
            Optional<TableName> table = tables.stream()
                    .map(CatalogTable::name)
                    .filter(name -> name.toString().equalsIgnoreCase(filter.getKey()))
                    .findFirst();
            if (table.isEmpty()) {
                // A filter may stay for a table that isn't sent just now.
                if (all.stream().noneMatch(other -> other.name().toString().equalsIgnoreCase(filter.getKey()))) {
                    problems.add(key, UnmatchedGuards.ofFilter(filter.getKey()));
                }
                continue;
            }
            try {
                session.forEach(
                        TableSql.probeFilter(table.get(), new RowFilter(filter.getValue())), List.of(), row -> {});
            } catch (ConnectException e) {
                problems.add(key, Objects.toString(e.getMessage()));
            } catch (SQLException e) {
                problems.add(
                        key,
                        "SQL Server refuses this condition: " + endpoint.describe(e)
                                + " Write what would follow WHERE, using the table's columns.");
            }
        }
    }
}
