package io.ctsync.cli.db;

import static java.util.stream.Collectors.joining;

import com.microsoft.sqlserver.jdbc.ISQLServerConnection;
import io.ctsync.cli.connect.ConnectApi;
import io.ctsync.cli.connect.SourceOffsets;
import io.ctsync.cli.input.ConnectorFile;
import io.ctsync.cli.support.Failure;
import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.Column;
import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.common.sqlserver.CatalogColumn;
import io.ctsync.common.sqlserver.ColumnCatalog;
import io.ctsync.common.sqlserver.DatabaseIdentity;
import io.ctsync.common.sqlserver.Tsql;
import io.ctsync.common.wire.RecordVersion;
import io.ctsync.sink.model.SourceTable;
import io.ctsync.source.catalog.Catalog;
import io.ctsync.source.catalog.CatalogTable;
import io.ctsync.source.catalog.Database;
import io.ctsync.source.catalog.DatabaseVersion;
import io.ctsync.source.catalog.HiddenDataCheck;
import io.ctsync.source.catalog.PermissionCheck;
import io.ctsync.source.config.Selection;
import io.ctsync.source.config.SnapshotMode;
import io.ctsync.source.config.SourceConfig;
import io.ctsync.source.emit.TopicNames;
import io.ctsync.source.guard.GuardWatch;
import io.ctsync.source.position.DefinitionChange;
import io.ctsync.source.position.Position;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The source database, as the source connector's login and config see it. */
public final class SourceDb implements AutoCloseable {
    private final SourceConfig config;
    private final SqlSession session;
    private final Catalog catalog;
    private final Database database;
    private @Nullable SourceOffsets offsets;
    private @Nullable GuardWatch guards;

    public SourceDb(SourceConfig config) throws SQLException {
        this.config = config;
        this.session = config.endpoint().openSqlServer(SqlWork.APPLICATION, Endpoint.LOGIN_SECONDS);
        this.catalog = new Catalog(session);
        this.database = catalog.database();
    }

    public static SourceDb open(ConnectorFile file) {
        SourceConfig config = file.as(SourceConfig::new);
        return SqlWork.on("source", config.endpoint(), () -> new SourceDb(config));
    }

    /** From now on it goes by what the running connector remembers, and no longer by the config alone. */
    public SourceOffsets follow(ConnectApi api, String connector) {
        offsets = new SourceOffsets(database.name(), api.offsets(connector));
        return offsets;
    }

    /** Whether a guard matches nothing, and the offsets that would say what it still keeps out aren't at hand. */
    public boolean mayKeepOutMore() {
        return offsets == null && !guards().unmatched().isEmpty();
    }

    /** Why the source would refuse to send the table, if its offsets are at hand. */
    public Optional<String> guardProblem(Replicated table) {
        return offsets == null
                ? Optional.empty()
                : guards().problem(
                                table.catalog(),
                                table.columns(),
                                table.sent().columns(),
                                offsets.shape(table.catalog()));
    }

    /** Why the login doesn't get the table's true values, if it doesn't. */
    public Optional<String> concealedColumns(Replicated table) {
        return ask(() -> new HiddenDataCheck(session, config)
                .ofColumns(table.name(), table.columns(), table.sent().columns()));
    }

    /** @param seen how many rows were just read */
    public Optional<String> concealedRows(Replicated table, long seen) {
        return ask(() -> new HiddenDataCheck(session, config).ofRows(table.name(), table.key(), seen));
    }

    private GuardWatch guards() {
        if (guards == null) {
            SourceOffsets known = Objects.requireNonNullElse(offsets, new SourceOffsets(database.name(), Map.of()));
            GuardWatch watch = new GuardWatch(config.selection(), known.guards(), known::ofTables);
            guards = ask(() -> {
                watch.observe(session);
                return watch;
            });
        }
        return guards;
    }

    public <T> T ask(SqlWork<T> work) {
        return SqlWork.on("source", config.endpoint(), work);
    }

    /** Reads rows under snapshot isolation where that is allowed, so that no writer waits. */
    public <T> T quietly(SqlWork<T> work) {
        return ask(() -> {
            if (database.allowsSnapshots()) {
                session.connection().setTransactionIsolation(ISQLServerConnection.TRANSACTION_SNAPSHOT);
            }
            return work.run();
        });
    }

    public long countRows(Replicated table) {
        return quietly(() -> session.one(SourceSql.countRows(table), List.of(), row -> row.getLong(1)));
    }

    public List<TableName> announcedProcedures() {
        return quietly(() -> session.list(
                SourceSql.ANNOUNCED_PROCEDURES, List.of(), row -> new TableName(row.getString(1), row.getString(2))));
    }

    public PermissionCheck access() {
        return new PermissionCheck(session, database, config.selection());
    }

    public SourceConfig config() {
        return config;
    }

    public SqlSession session() {
        return session;
    }

    public Catalog catalog() {
        return catalog;
    }

    public Database database() {
        return database;
    }

    public DatabaseVersion now() {
        return ask(() -> catalog.now(catalog.recoveryFork()))
                .orElseThrow(() -> Failure.noAnswer("Change Tracking is off for the database " + database.name()
                        + ". Run ctsync check for the fix."));
    }

    /** Empty if automatic cleanup is off, or the login can't see the setting. */
    public Optional<Duration> retention() {
        return ask(catalog::retentionMs).map(Duration::ofMillis);
    }

    /** Every table that the config selects, tracked or not, in the order of their names. */
    public List<Replicated> selected() {
        Selection selection = config.selection();
        List<CatalogTable> all = ask(catalog::allTables);
        List<CatalogTable> tables = all.stream()
                .filter(table -> selection.includes(table.name()))
                .sorted(Comparator.comparing(CatalogTable::name))
                .toList();
        Map<Integer, List<CatalogColumn>> columns = ask(() -> ColumnCatalog.read(
                session, tables.stream().map(CatalogTable::objectId).toList()));
        TopicNames topics = new TopicNames(config.topicPrefix(), database.name(), all);
        String databaseId = ask(() -> DatabaseIdentity.read(session, catalog.recoveryFork()))
                .text();
        return tables.stream()
                .map(table -> describe(
                        selection, table, columns.getOrDefault(table.objectId(), List.of()), topics, databaseId))
                .toList();
    }

    /** The replicated tables with these names, or all of them if there is no name. */
    public List<Replicated> tables(List<String> names) {
        List<Replicated> tracked =
                selected().stream().filter(table -> table.catalog().tracked()).toList();
        if (tracked.isEmpty()) {
            throw Failure.noAnswer(
                    "The config selects no tracked table of " + database.name() + ". Run ctsync check for the fix.");
        }
        return names.isEmpty()
                ? tracked
                : names.stream()
                        .map(name -> named(tracked, name.strip()))
                        .distinct()
                        .toList();
    }

    @Override
    public void close() {
        session.close();
    }

    private Replicated describe(
            Selection selection,
            CatalogTable table,
            List<CatalogColumn> columns,
            TopicNames topics,
            String databaseId) {
        TableName name = table.name();
        String topic = selection
                .publications()
                .of(name)
                .map(publication -> TopicNames.publication(config.topicPrefix(), publication))
                .orElseGet(() -> topics.of(name));
        List<Column> sent = DefinitionChange.columnsToSend(
                offsets == null ? null : offsets.shape(table),
                name,
                columns.stream().map(CatalogColumn::column).toList(),
                selection);
        boolean copies = (offsets == null ? Optional.<Position>empty() : offsets.position(name))
                .map(position -> position.identity().fullCopy())
                .orElse(config.snapshotMode() != SnapshotMode.NO_DATA);
        Origin origin = new Origin(config.topicPrefix(), database.name(), name);
        return new Replicated(
                table,
                columns,
                new SourceTable(origin, topic, sent, false),
                selection.filter(name),
                new RecordVersion(table.createdMs(), Long.MAX_VALUE, copies, 0, 0, 0, databaseId));
    }

    private static Replicated named(List<Replicated> tables, String name) {
        for (Predicate<String> same : List.<Predicate<String>>of(name::equals, name::equalsIgnoreCase)) {
            List<Replicated> found = tables.stream()
                    .filter(table -> Stream.of(
                                    table.name().toString(),
                                    Tsql.quote(table.name()),
                                    table.name().table())
                            .anyMatch(same))
                    .toList();
            if (found.size() == 1) {
                return found.get(0);
            } else if (found.size() > 1) {
                throw Failure.badInput(name + " could be any of these, so write one of them: " + list(found));
            }
        }
        throw Failure.badInput("The source replicates no table named " + name + ". Its tables are: " + list(tables));
    }

    private static String list(List<Replicated> tables) {
        int shown = 20;
        return tables.stream()
                        .limit(shown)
                        .map(table -> Tsql.quote(table.name()))
                        .collect(joining(", "))
                + (tables.size() > shown ? ", ..." : "");
    }
}
