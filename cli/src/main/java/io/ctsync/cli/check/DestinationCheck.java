package io.ctsync.cli.check;

import io.ctsync.cli.db.DestinationDb;
import io.ctsync.cli.db.Replicated;
import io.ctsync.cli.input.ConnectorFile;
import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.jdbc.SqlErrors;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.dialect.Grants;
import io.ctsync.sink.inspect.SinkValidator;
import io.ctsync.sink.inspect.TablePreview;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.model.DestinationConstraint;
import io.ctsync.sink.schema.TablePlan;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.errors.ConnectException;

/** Checks the destination's permissions, tables and constraints against what the source will send. */
final class DestinationCheck {
    private final DestinationDb destination;
    private final SourceCheck.Result source;
    private final SinkConfig config;
    private final Grants grants;
    private final TablePreview preview;
    private final List<DestinationConstraint> constraints;
    private final List<Finding> findings = new ArrayList<>();
    private final Set<String> schemasToCreateIn = new TreeSet<>();
    private final Set<TableName> written = new HashSet<>();

    /** The source tables that go to each destination table. */
    private final Map<TableName, List<TableName>> sources = new TreeMap<>();

    private DestinationCheck(DestinationDb destination, SourceCheck.Result source) throws SQLException {
        this.destination = destination;
        this.source = source;
        this.config = destination.config();
        this.grants = destination.dialect().grants();
        this.preview = new TablePreview(destination.dialect(), config);
        this.constraints = destination.dialect().constraints();
    }

    static Side run(ConnectorFile file, SourceCheck.Result source) {
        List<Finding> validation = new ArrayList<>(
                Finding.of(SinkValidator.validate(file.properties()).toConfig()));
        validation.addAll(Finding.remarks(SinkConfig.spelling(), file.properties()));

        SinkConfig config;
        try {
            config = new SinkConfig(file.properties());
        } catch (ConfigException e) {
            return Side.unreachable(validation);
        }
        if (source.published() && config.toleratesErrors()) {
            validation.add(Finding.problem(
                    "errors.tolerance",
                    "With 'all', Connect would skip part of a transaction. Use 'none'.",
                    List.of()));
        }
        try (DestinationDb destination = new DestinationDb(file)) {
            return destination.ask(() -> destination.dialect().databaseProblem().isPresent()
                    ? Side.unreachable(validation)
                    : new DestinationCheck(destination, source).check(validation));
        } catch (SQLException e) {
            return Side.unreachable(SourceCheck.withoutConnection(validation, config.endpoint(), e));
        }
    }

    private Side check(List<Finding> validation) throws SQLException {
        // Validation suggests whole roles, where the script grants less.
        validation.stream()
                .filter(finding -> !finding.subject().equals(Endpoint.USER))
                .forEach(findings::add);
        schemasToCreateIn.add(config.stateSchema());
        List<Replicated> taken =
                source.tables().stream().filter(destination::takes).toList();
        if (taken.isEmpty() && !source.tables().isEmpty()) {
            findings.add(Finding.problem(
                    "topics.regex",
                    "It matches none of the source's topics, such as "
                            + source.tables().get(0).sent().topic() + ".",
                    List.of()));
        }
        for (Replicated table : taken) {
            checkTable(table);
        }
        for (Map.Entry<TableName, List<TableName>> table : sources.entrySet()) {
            preview.collision(table.getKey(), table.getValue())
                    .filter(problem -> findings.stream()
                            .noneMatch(finding -> finding.message().equals(problem)))
                    .ifPresent(problem -> findings.add(Finding.problem(table.getKey(), problem, List.of())));
        }
        for (TableName procedure : taken.isEmpty() ? List.<TableName>of() : source.announced()) {
            if (config.procedureNames().counterpartOf(procedure).isEmpty()) {
                findings.add(Finding.problem(
                        SinkConfig.ALLOWED_CALLS,
                        "The source's procedure " + procedure
                                + " announces its calls, and one that isn't listed here stops the sink. Install it at the destination, and add it.",
                        List.of()));
            }
        }
        for (String schema : schemasToCreateIn) {
            List<String> fix = grants.toCreateIn(schema);
            if (!fix.isEmpty()) {
                findings.add(Finding.problem(
                        schema, "The user " + grants.user() + " can't create tables in this schema.", fix));
            }
        }
        constraints.stream().filter(constraint -> constraint.touches(written)).forEach(this::checkConstraint);
        return grants.tsqlDatabase()
                .map(database -> Side.inTsql(database, findings))
                .orElseGet(() -> Side.inPlainSql(findings));
    }

    private void checkTable(Replicated table) throws SQLException {
        TablePlan plan;
        try {

            plan = preview.evolved(table.sent(), table.stamp());
            for (TablePreview.Leftover leftover : preview.leftovers(table.sent(), table.stamp(), table.withheld())) {
                findings.add(Finding.problem(leftover.table(), leftover.message(), leftover.statements()));
            }
        } catch (ConnectException e) {
            // Validation has named a missing procedure already.
            if (findings.stream()
                    .noneMatch(finding -> finding.subject().startsWith("procedure.")
                            && finding.message().equals(e.getMessage()))) {
                findings.add(Finding.problem(table.name(), String.valueOf(e.getMessage()), List.of()));
            }
            return;
        } catch (SQLException e) {
            if (!SqlErrors.isDenied(e)) {
                throw e;
            }
            checkUnreadable(table);
            return;
        }
        if (!plan.binding().hasTable()) {
            return;
        }
        TableName name = plan.table();
        sources.computeIfAbsent(name, unused -> new ArrayList<>()).add(table.name());
        List<String> statements =
                plan.statements().stream().map(statement -> statement + ";").toList();
        if (plan.exists()) {
            written.add(name);
            boolean evolves = config.getBoolean(SinkConfig.AUTO_EVOLVE);
            if (!evolves && !statements.isEmpty()) {
                findings.add(Finding.problem(name, "It doesn't fit its source, and auto.evolve is off.", statements));
            }
            findings.addAll(new ShapeCheck(destination.dialect().ddl(), plan).run(grants.primaryKey(name)));
            boolean alters = (evolves && !statements.isEmpty()) || needsAlter(plan.binding());
            findings.addAll(new WriteCheck(grants, name).run(alters, evolves));
            if (grants.toWrite(name, false).isEmpty()
                    && plan.feeds().sources().isEmpty()
                    && config.hasChosenAboutExtraRows()
                    && config.deletesExtraRows()
                    && destination.dialect().hasRow(name, "1 = 1")) {
                findings.add(Finding.warning(
                        name,
                        "It has rows already, and a copy deletes those that the source doesn't have. To keep them, set "
                                + SinkConfig.DELETE_EXTRA + "=false.",
                        List.of()));
            }
        } else if (config.getBoolean(SinkConfig.AUTO_CREATE)) {
            schemasToCreateIn.add(name.schema());
        } else {
            findings.add(Finding.problem(
                    name,
                    "It doesn't exist, or the user " + grants.user() + " can't see it, and auto.create is off.",
                    Stream.concat(grants.createSchema(name.schema()).stream(), statements.stream())
                            .toList()));
        }
    }

    /** PostgreSQL shows a table's columns only to those who may use its schema. */
    private void checkUnreadable(Replicated table) throws SQLException {
        Dialect dialect = destination.dialect();
        dialect.rollback();
        TableName wanted = config.naming()
                .table(
                        table.sent().origin(),
                        table.sent().topic(),
                        dialect.ddl().defaultSchema());
        List<String> fix = new ArrayList<>();
        for (TableName found : dialect.tablesNamed(wanted)) {
            fix.addAll(grants.toWrite(found, false));
        }
        findings.add(Finding.problem(
                wanted,
                "The user " + grants.user()
                        + " can't read it or the sink's own tables, so its shape can't be checked yet.",
                fix));
    }

    /**
     * Whether the sink must alter the table: to keep identity values, or to suspend constraints during a publication's
     * copy.
     */
    private boolean needsAlter(Binding binding) {
        return (grants.needsAlterForIdentities()
                        && binding.columns().stream()
                                .anyMatch(column -> column.target().identity()))
                || (source.published()
                        && constraints.stream()
                                .anyMatch(constraint -> constraint.table().equals(binding.table())));
    }

    private void checkConstraint(DestinationConstraint constraint) {
        String waysOut = " Either set topic.layout=publication on the source, or ";
        if (constraint.parent() != null
                && !(written.contains(constraint.table()) && written.contains(constraint.parent()))) {
            findings.add(Finding.warning(
                    constraint.table(),
                    "The foreign key " + constraint.name() + " to " + constraint.parent()
                            + " has one end that isn't replicated, so it may refuse a change.",
                    List.of()));
        } else if (!source.published() && constraint.parent() != null) {
            findings.add(Finding.problem(
                    constraint.table(),
                    "The foreign key " + constraint.name() + " leads to " + constraint.parent()
                            + ", and in the table layout a child can arrive before its parent." + waysOut
                            + "give up the key, as the script does.",
                    List.of(constraint.off() + ";")));
        } else if (!source.published()) {
            findings.add(Finding.warning(
                    constraint.table(),
                    "The unique index " + constraint.name() + " will stop the sink if a value moves between rows."
                            + waysOut + "drop it.",
                    List.of()));
        }
    }
}
