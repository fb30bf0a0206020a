package io.ctsync.sink.schema;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.SinkConfig;
import io.ctsync.sink.dialect.Ddl;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.dialect.postgres.PostgresDialect;
import io.ctsync.sink.record.SourceTable;
import io.ctsync.sink.state.LinkStore;
import io.ctsync.sink.state.Links;
import io.ctsync.sink.state.StateTables;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@link TableKeeper} would find and do for a source table. It only reads. */
public final class Preview {
    /**
     * @param binding for a table that doesn't exist, that of the one that the sink would create
     * @param statements what would create the table, or make it follow its source
     * @param blocking columns that nothing feeds, and that would fail every insert
     * @param absent source columns that have no counterpart
     */
    public record Outlook(
            boolean exists,
            Binding binding,
            List<Links> feeds,
            List<String> statements,
            List<TargetColumn> blocking,
            List<Column> absent) {}

    private final Dialect dialect;
    private final Ddl ddl;
    private final LinkStore store;
    private final TableKeeper keeper;
    private final boolean hasState;

    public Preview(Dialect dialect, SinkConfig config) throws SQLException {
        this.dialect = dialect;
        this.ddl = dialect.ddl();
        this.store = new LinkStore(dialect, config.stateSchema());
        this.keeper = new TableKeeper(dialect, config, store);
        this.hasState = new StateTables(dialect, config.stateSchema()).exist();
    }

    /** The table as it is now: a source column that it lacks is left out of the binding. */
    public Outlook present(SourceTable source, long tableCreated) throws SQLException {
        return look(source, tableCreated, Evolution.Age.OUTDATED);
    }

    /** The table once the sink has run the statements. Where the sink would stop, this throws what it would. */
    public Outlook evolved(SourceTable source, long tableCreated) throws SQLException {
        Outlook outlook = look(source, tableCreated, Evolution.Age.CURRENT);
        Binding binding = outlook.binding();
        if (outlook.exists()) {
            dialect.prepare(withoutLedger(binding));
        } else if (dialect instanceof PostgresDialect) {
            binding.key().forEach(column -> PostgresDialect.checkCollation(binding.table(), column));
        }
        return outlook;
    }

    private Outlook look(SourceTable source, long tableCreated, Evolution.Age age) throws SQLException {
        TableName table = find(source);
        if (table == null) {
            Function<Column, TargetColumn> target = column -> ddl.columnFor(column, keeper.wantedName(source, column));
            Binding binding = bind(source, keeper.wantedName(source), target.andThen(Optional::of));
            String create = ddl.createTable(
                    binding.table(),
                    source.columns().stream().map(target).toList(),
                    binding.key().stream().map(Binding.Bound::target).toList());
            return new Outlook(false, binding, List.of(), List.of(create), List.of(), List.of());
        }
        LinkStore.Feeds feeds = hasState ? store.read(table) : new LinkStore.Feeds(0, List.of());
        List<Links.Link> links = feeds.from(source.origin())
                .filter(known -> known.tableCreated() == tableCreated)
                .map(Links::links)
                .orElse(List.of());
        Evolution evolution =
                new Evolution(table, dialect.columns(table), links, ddl, column -> keeper.wantedName(source, column));
        evolution.follow(source, age);
        return new Outlook(
                true,
                bind(source, table, evolution::targetOf),
                feeds.sources(),
                evolution.statements(),
                evolution.blocking(),
                source.columns().stream()
                        .filter(column -> evolution.targetOf(column).isEmpty())
                        .toList());
    }

    private @Nullable TableName find(SourceTable source) throws SQLException {
        if (hasState) {
            return keeper.find(source);
        }
        TableName wanted = keeper.wantedName(source);
        List<TableName> candidates = dialect.tablesNamed(wanted);
        return candidates.contains(wanted)
                ? wanted
                : candidates.stream().findFirst().orElse(null);
    }

    private static Binding bind(SourceTable source, TableName table, Function<Column, Optional<TargetColumn>> targets) {
        List<Column> key = Column.keyOf(source.columns());
        List<Binding.Bound> bound = Stream.concat(
                        key.stream(), source.columns().stream().filter(other -> !other.isKey()))
                .flatMap(column -> targets
                        .apply(column)
                        .filter(target -> column.isKey() || !target.generated())
                        .map(target -> new Binding.Bound(source.columns().indexOf(column), column, target))
                        .stream())
                .toList();
        return new Binding(source.origin(), table, 0, bound, key.size(), false, null);
    }

    /** Keys without column ids get the dialect's checks, and no ledger is created for them. */
    private static Binding withoutLedger(Binding binding) {
        List<Binding.Bound> key = binding.key().stream()
                .map(bound -> new Binding.Bound(
                        bound.index(),
                        new Column(
                                0,
                                bound.source().name(),
                                bound.source().type(),
                                false,
                                bound.source().keyOrdinal()),
                        bound.target()))
                .toList();
        return new Binding(binding.origin(), binding.table(), 0, key, key.size(), false, null);
    }
}
