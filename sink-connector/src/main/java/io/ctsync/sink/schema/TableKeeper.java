package io.ctsync.sink.schema;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.common.record.Stamp;
import io.ctsync.sink.SinkConfig;
import io.ctsync.sink.dialect.Ddl;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.naming.Naming;
import io.ctsync.sink.procedure.ProcedureBinder;
import io.ctsync.sink.record.Change;
import io.ctsync.sink.record.SourceTable;
import io.ctsync.sink.state.LinkStore;
import io.ctsync.sink.state.Links;
import io.ctsync.sink.state.StateTables;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Finds, creates and alters destination tables, in transactions of their own, and remembers how to write to them. */
public final class TableKeeper {

    /** All that a binding depends on. */
    public record Shape(SourceTable table, boolean stamped, long tableCreated, long generation, long definition) {
        public static Shape of(Change change) {
            Stamp stamp = change.stamp();
            return stamp == null
                    ? new Shape(change.table(), false, 0, 0, 0)
                    : new Shape(change.table(), true, stamp.tableCreated(), stamp.generation(), stamp.definition());
        }

        /** A quick test, which may miss an equal shape. */
        public boolean isOf(Change change) {
            Stamp stamp = change.stamp();
            return table == change.table()
                    && (stamp == null
                            ? !stamped
                            : stamped
                                    && tableCreated == stamp.tableCreated()
                                    && generation == stamp.generation()
                                    && definition == stamp.definition());
        }
    }

    /** The table as it is, and what would have to change. */
    private record Plan(
            TableName table,
            LinkStore.Feeds feeds,
            Evolution evolution,
            @Nullable Links newLinks) {
        boolean isSettled() {
            return evolution.statements().isEmpty() && newLinks == null;
        }
    }

    public interface Listener {
        void accept(TableName table) throws SQLException;
    }

    private final List<Listener> retypeListeners = new ArrayList<>();
    private final Dialect dialect;
    private final Ddl ddl;
    private final SinkConfig config;
    private final Naming naming;
    private final LinkStore store;
    private final ProcedureBinder procedures;
    private final Map<Shape, Binding> bindings = new HashMap<>();
    private final Set<TableName> created = new HashSet<>();

    public TableKeeper(Dialect dialect, SinkConfig config, LinkStore store) {
        this.dialect = dialect;
        this.ddl = dialect.ddl();
        this.config = config;
        this.naming = config.naming();
        this.store = store;
        this.procedures = new ProcedureBinder(dialect, config);
    }

    /** The listener runs in the transaction that changes a column's type, ahead of that. */
    public void beforeRetyping(Listener listener) {
        retypeListeners.add(listener);
    }

    /** For when someone else may have altered a table. */
    public void forget() {
        bindings.clear();
    }

    /** Takes the shapes in order. One is left out only if it deletes from a table that doesn't exist. */
    public Map<Shape, Binding> bind(Collection<Shape> shapes) throws SQLException {
        for (Shape shape : shapes) {
            if (!bindings.containsKey(shape)) {
                settle(shape);
            }
        }
        // Following a later shape may have changed the table under an earlier one.
        Map<Shape, Binding> bound = new HashMap<>();
        for (Shape shape : shapes) {
            if (!bindings.containsKey(shape)) {
                settle(shape);
            }
            Optional.ofNullable(bindings.get(shape)).ifPresent(binding -> bound.put(shape, binding));
        }
        boolean consistent = shapes.stream().allMatch(shape -> Objects.equals(bound.get(shape), bindings.get(shape)));
        return consistent ? bound : bind(shapes);
    }

    private void settle(Shape shape) throws SQLException {
        Optional<Binding> delegated = procedures.bind(shape.table());
        if (delegated.isPresent()) {
            keep(shape, delegated.get());
            return;
        }
        Plan plan = plan(shape, false);
        if (plan == null && shape.table().keyOnly()) {
            dialect.commit();
            return;
        }
        if (plan == null || !plan.isSettled()) {
            dialect.commit();
            store.lock();
            plan = plan(shape, true);
            if (plan == null) {
                create(shape.table());
                plan = requireNonNull(plan(shape, true), "the table was just created");
            }
            plan = carryOut(plan);
        }
        keep(shape, binding(shape.table(), plan));
    }

    private void keep(Shape shape, Binding binding) throws SQLException {
        dialect.prepare(binding);
        dialect.commit();
        bindings.values()
                .removeIf(other -> other.table().equals(binding.table()) && other.revision() != binding.revision());
        bindings.put(shape, binding);
    }

    private @Nullable Plan plan(Shape shape, boolean locked) throws SQLException {
        SourceTable source = shape.table();
        TableName table = find(source);
        if (table == null) {
            return null;
        }
        LinkStore.Feeds feeds = store.read(table);
        Links known = feeds.from(source.origin()).orElse(null);
        Evolution.Age age = age(shape, known);

        boolean sameIds = known != null && (!shape.stamped() || known.tableCreated() == shape.tableCreated());
        Evolution evolution = new Evolution(
                table,
                dialect.columns(table),
                known == null
                        ? List.of()
                        : sameIds
                                ? known.links()
                                : age == Evolution.Age.CURRENT
                                        ? known.matchedByName(source.columns(), column -> wantedName(source, column))
                                        : List.of(),
                ddl,
                column -> wantedName(source, column));
        try {
            evolution.follow(source, age);
        } catch (ConnectException e) {
            if (locked) {
                throw e;
            }
            // Another task may be halfway through changing the table.
            dialect.commit();
            store.lock();
            return plan(shape, true);
        }
        Links links = new Links(
                source.origin(),
                created.contains(table) || (known != null && known.createdBySink()),
                shape.tableCreated(),
                shape.generation(),
                shape.definition(),
                evolution.links());
        return new Plan(table, feeds, evolution, age == Evolution.Age.CURRENT && !links.equals(known) ? links : null);
    }

    private static Evolution.Age age(Shape shape, @Nullable Links known) {
        if (shape.table().keyOnly()) {
            return Evolution.Age.OUTDATED;
        } else if (!shape.stamped()) {
            return Evolution.Age.UNKNOWN;
        }
        boolean outdated = known != null
                && (shape.generation() == known.generation()
                        ? shape.definition() < known.definition()
                        : shape.generation() < known.generation());
        return outdated ? Evolution.Age.OUTDATED : Evolution.Age.CURRENT;
    }

    /** Takes another letter case, unless that table belongs to a source table that differs from this one just so. */
    @Nullable
    TableName find(SourceTable source) throws SQLException {
        TableName wanted = wantedName(source);
        List<TableName> candidates = dialect.tablesNamed(wanted);
        if (candidates.contains(wanted)) {
            return wanted;
        }
        for (TableName candidate : candidates) {
            if (store.read(candidate).sources().stream()
                    .map(Links::origin)
                    .noneMatch(other -> isTwin(other, source.origin()))) {
                return candidate;
            }
        }
        return null;
    }

    private static boolean isTwin(Origin one, Origin other) {
        return one.server().equals(other.server())
                && !one.equals(other)
                && one.toString().equalsIgnoreCase(other.toString());
    }

    private void create(SourceTable source) throws SQLException {
        TableName table = wantedName(source);
        Function<Column, TargetColumn> target = column -> ddl.columnFor(column, wantedName(source, column));
        String statement = ddl.createTable(
                table,
                source.columns().stream().map(target).toList(),
                Column.keyOf(source.columns()).stream().map(target).toList());
        if (!config.getBoolean(SinkConfig.AUTO_CREATE)) {
            throw new ConnectException("The table " + table + " doesn't exist, and " + SinkConfig.AUTO_CREATE
                    + " is off. Run: " + statement + "; then restart the task.");
        }
        if (dialect.isTaken(table)) {
            throw new ConnectException("The name " + table
                    + " differs only in letter case from that of a table that another source table feeds. With "
                    + SinkConfig.TABLE_MAPPING
                    + ", map it to that table if it was merely renamed, and otherwise to a new one.");
        }
        dialect.ensureSchema(table.schema());
        created.add(table);
        dialect.runDdl(statement);
    }

    private Plan carryOut(Plan plan) throws SQLException {
        if (plan.isSettled()) {
            return plan;
        }
        List<String> statements = plan.evolution().statements();
        if (plan.evolution().reusesNames() && !config.getBoolean(SinkConfig.AUTO_EVOLVE)) {
            throw new ConnectException("In " + plan.table()
                    + " a name passes from one column to another, which the sink can follow only if it makes the change itself. Turn "
                    + SinkConfig.AUTO_EVOLVE + " on until it has run: " + String.join("; ", statements));
        }
        if (!statements.isEmpty() && !config.getBoolean(SinkConfig.AUTO_EVOLVE)) {
            throw new ConnectException(
                    "The table " + plan.table() + " no longer fits its source, and " + SinkConfig.AUTO_EVOLVE
                            + " is off. Run: " + String.join("; ", statements) + "; then restart the task.");
        }
        for (Listener listener : plan.evolution().retypes() ? retypeListeners : List.<Listener>of()) {
            listener.accept(plan.table());
        }
        for (String statement : statements) {
            dialect.runDdl(statement);
        }
        Map<Origin, Links> sources = new LinkedHashMap<>();
        plan.feeds()
                .sources()
                .forEach(links -> sources.put(
                        links.origin(), links.renamed(plan.evolution().renames())));
        if (plan.newLinks() != null) {
            sources.put(plan.newLinks().origin(), plan.newLinks());
        }
        LinkStore.Feeds feeds =
                new LinkStore.Feeds(sources.isEmpty() ? 0 : plan.feeds().revision() + 1, List.copyOf(sources.values()));
        store.write(plan.table(), feeds);
        return new Plan(plan.table(), feeds, plan.evolution(), null);
    }

    private Binding binding(SourceTable source, Plan plan) {
        List<Binding.Bound> bound = new ArrayList<>();
        List<Column> key = Column.keyOf(source.columns());
        for (Column column : Stream.concat(
                        key.stream(), source.columns().stream().filter(other -> !other.isKey()))
                .toList()) {
            plan.evolution()
                    .targetOf(column)
                    .filter(target -> column.isKey() || !target.generated())
                    .ifPresent(target ->
                            bound.add(new Binding.Bound(source.columns().indexOf(column), column, target)));
        }
        Binding binding = new Binding(
                source.origin(),
                plan.table(),
                plan.feeds().revision(),
                List.copyOf(bound),
                key.size(),
                plan.feeds().sources().size() == 1
                        && plan.feeds().sources().get(0).createdBySink(),
                null);
        if (!source.keyOnly() && !plan.evolution().blocking().isEmpty()) {
            TargetColumn column = plan.evolution().blocking().get(0);
            throw new ConnectException("The column " + column.name() + " of " + plan.table()
                    + " allows no NULL and has no default, and " + source.origin()
                    + " has no such column. Name its counterpart in " + SinkConfig.COLUMN_MAPPING + ", or run: "
                    + ddl.alterColumn(plan.table(), column, column.allowingNull(true)) + ";");
        }
        return binding;
    }

    TableName wantedName(SourceTable source) {
        TableName named = naming.table(source.origin(), source.topic(), ddl.defaultSchema());
        if (StateTables.isReserved(named, config.stateSchema())) {
            throw new ConnectException("The table " + named + " would lie among the sink's own. Rename it with "
                    + SinkConfig.TABLE_MAPPING + ".");
        }
        return new TableName(ddl.legalName(named.schema()), ddl.legalName(named.table()));
    }

    String wantedName(SourceTable source, Column column) {
        return ddl.legalColumnName(naming.column(source.origin(), column.name()));
    }
}
