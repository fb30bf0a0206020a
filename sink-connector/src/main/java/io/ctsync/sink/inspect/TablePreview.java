package io.ctsync.sink.inspect;

import static java.util.stream.Collectors.joining;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.TableName;
import io.ctsync.common.wire.RecordVersion;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.dialect.Ddl;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.model.RecordShape;
import io.ctsync.sink.model.SourceTable;
import io.ctsync.sink.model.TargetColumn;
import io.ctsync.sink.schema.DestinationTables;
import io.ctsync.sink.schema.TableClaims;
import io.ctsync.sink.schema.TablePlan;
import io.ctsync.sink.schema.TablePlanner;
import io.ctsync.sink.state.ColumnLineage;
import io.ctsync.sink.state.StateTables;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@link DestinationTables} would find and do for a source table. It only reads. */
public final class TablePreview {

    /**
     * A destination column that still has values from before its source column was left out.
     *
     * @param statements what clears them
     */
    public record Leftover(TableName table, String column, List<String> statements) {
        public String message() {
            return "The column " + column + " of " + table
                    + " is no longer sent, and still has the values from before. To clear them, run: "
                    + String.join(" ", statements);
        }
    }

    private final Dialect dialect;
    private final Ddl ddl;
    private final SinkConfig config;
    private final TablePlanner planner;

    public TablePreview(Dialect dialect, SinkConfig config) {
        this.dialect = dialect;
        this.ddl = dialect.ddl();
        this.config = config;
        this.planner = new TablePlanner(dialect, config, new StateTables(dialect, config));
    }

    /** The table as it is now: a source column that it lacks is left out of the binding. */
    public TablePlan present(SourceTable source, RecordVersion stamp) throws SQLException {
        return planner.asItIs(RecordShape.of(source, stamp));
    }

    /** The table once the sink has run the statements. Where the sink would stop, this throws what it would. */
    public TablePlan evolved(SourceTable source, RecordVersion stamp) throws SQLException {
        TablePlan plan = planner.plan(RecordShape.of(source, stamp));
        dialect.requireMatchingKeys(plan.binding());
        return plan;
    }

    /** Why these source tables can't all go to this table, unless it is declared shared or they feed it already. */
    public Optional<String> collision(TableName table, List<TableName> sources) throws SQLException {
        if (sources.size() < 2 || config.isDeclaredShared(table)) {
            return Optional.empty();
        }
        Set<TableName> feeding = new HashSet<>();
        for (TableName found : dialect.tablesNamed(table)) {
            planner.claims().sourcesOf(found, planner.feeds(found)).forEach(origin -> feeding.add(origin.name()));
        }
        return sources.stream()
                        .allMatch(source -> feeding.stream()
                                .anyMatch(other -> other.toString().equalsIgnoreCase(source.toString())))
                ? Optional.empty()
                : Optional.of(TableClaims.collision(
                        sources.get(0).toString(), sources.get(1).toString(), table));
    }

    /** @param withheld the columns that the source table has, and doesn't send */
    public List<Leftover> leftovers(SourceTable source, RecordVersion stamp, List<Column> withheld)
            throws SQLException {
        List<Leftover> leftovers = new ArrayList<>();
        TablePlan plan = withheld.isEmpty()
                        || config.procedureNames()
                                .upsertOf(source.origin().name())
                                .isPresent()
                ? null
                : present(source, stamp);
        if (plan == null || !plan.exists()) {
            return leftovers;
        }
        TableName table = plan.table();
        Set<String> written = new HashSet<>();
        Set<String> fed = plan.binding().targets().stream()
                .map(TargetColumn::name)
                .collect(Collectors.toCollection(HashSet::new));
        for (ColumnLineage links : plan.feeds().sources()) {
            for (ColumnLineage.Link link : links.links()) {
                if (!links.origin().equals(source.origin())) {
                    fed.addAll(link.dropped() ? List.of() : List.of(link.column()));
                } else if (withheld.stream()
                        .anyMatch(column -> (links.tableCreated() == stamp.tableCreated() && link.id() == column.id())
                                || link.wanted().equals(planner.wantedName(source, column)))) {
                    written.add(link.column());
                }
            }
        }
        for (TargetColumn column : dialect.columns(table)) {
            if (written.contains(column.name()) && !fed.contains(column.name()) && !column.generated()) {
                leftover(
                                table,
                                column,
                                plan.feeds().sources().get(0).exactColumns().get(column.name()))
                        .ifPresent(leftovers::add);
            }
        }
        return leftovers;
    }

    private Optional<Leftover> leftover(TableName table, TargetColumn column, @Nullable String exactColumn)
            throws SQLException {
        List<String> names = Stream.concat(Stream.of(column.name()), Stream.ofNullable(exactColumn))
                .map(ddl::quote)
                .toList();
        String holdsValue = names.stream().map(name -> name + " IS NOT NULL").collect(joining(" OR "));
        if (!dialect.hasRow(table, holdsValue)) {
            return Optional.empty();
        }
        List<String> statements = new ArrayList<>();
        if (!column.nullable()) {
            statements.add(ddl.alterColumn(table, column, column.allowingNull(true)) + ";");
        }
        statements.add("UPDATE " + ddl.quote(table) + " SET "
                + names.stream().map(name -> name + " = NULL").collect(joining(", ")) + " WHERE " + holdsValue + ";");
        return Optional.of(new Leftover(table, column.name(), statements));
    }
}
