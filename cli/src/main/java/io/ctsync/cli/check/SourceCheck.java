package io.ctsync.cli.check;

import io.ctsync.cli.connect.ConnectApi;
import io.ctsync.cli.db.Replicated;
import io.ctsync.cli.db.ScriptSql;
import io.ctsync.cli.db.SourceDb;
import io.ctsync.cli.input.ConnectorFile;
import io.ctsync.cli.support.Failure;
import io.ctsync.cli.support.Text;
import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.jdbc.SqlErrors;
import io.ctsync.common.model.TableName;
import io.ctsync.source.catalog.Database;
import io.ctsync.source.config.SourceConfig;
import io.ctsync.source.inspect.SourceValidator;
import io.ctsync.source.sql.FixSql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Checks the source. The connector's validation judges the config; tables are judged here, all of them at once. */
final class SourceCheck {
    /** SQL Server's default, and about the least that outlasts a weekend's outage. */
    private static final Duration SHORT_RETENTION = Duration.ofDays(2);

    /**
     * @param tables those that will be replicated once the script has run, as far as the login sees them
     * @param announced the procedures whose calls the source may send, as far as they have run
     */
    record Result(Side side, List<Replicated> tables, boolean published, List<TableName> announced) {
        static Result unreachable(List<Finding> findings, boolean published) {
            return new Result(Side.unreachable(findings), List.of(), published, List.of());
        }
    }

    private SourceCheck() {}

    static Result run(ConnectorFile file, @Nullable ConnectApi api) {
        List<Finding> validation = new ArrayList<>(
                Finding.of(SourceValidator.validate(file.properties()).toConfig()));
        validation.addAll(Finding.remarks(SourceConfig.spelling(), file.properties()));
        SourceConfig config;
        try {
            config = new SourceConfig(file.properties());
        } catch (ConfigException e) {
            return Result.unreachable(validation, false);
        }
        boolean published = !config.selection().publications().patterns().isEmpty();
        try (SourceDb source = new SourceDb(config)) {
            Database database = source.database();
            if (database.readOnly() || database.name().equals("master")) {
                return Result.unreachable(validation, published);
            }
            try {
                if (api != null) {
                    source.follow(api, file.name());
                }
            } catch (Failure e) {
                // The connector may not have been created yet, and then the config alone says what is sent.
                validation.addAll(
                        source.mayKeepOutMore()
                                ? List.of(Finding.warning("--connect", e.getMessage(), List.of()))
                                : List.of());
            }
            TableCheck tables = new TableCheck(source);
            List<Finding> ofTables = source.ask(tables::run);
            List<Finding> findings = new ArrayList<>();
            validation.forEach(
                    finding -> adapt(finding, database, !ofTables.isEmpty()).ifPresent(findings::add));
            if (source.catalog().now("").isPresent()) {
                findings.addAll(retention(source));
            }
            findings.addAll(ofTables);
            boolean readsCalls = config.getBoolean(SourceConfig.CALLS)
                    && findings.stream().noneMatch(finding -> finding.subject().equals(SourceConfig.CALLS))
                    && database.tracked();
            return new Result(
                    Side.inTsql(database.name(), findings),
                    tables.replicated(),
                    published,
                    readsCalls ? source.announcedProcedures() : List.of());
        } catch (SQLException e) {
            return Result.unreachable(withoutConnection(validation, config.endpoint(), e), published);
        } catch (ConnectException e) {
            // This is a malformed row filter, which validation reaches only once all else is well.
            return Result.unreachable(
                    List.of(Finding.problem(
                            SourceConfig.ROW_FILTER_PREFIX + "*", String.valueOf(e.getMessage()), List.of())),
                    published);
        }
    }

    /** Validation doesn't try to connect while the config has another problem, and repeats itself for user and password. */
    static List<Finding> withoutConnection(List<Finding> validation, Endpoint endpoint, SQLException error) {
        List<Finding> findings = new ArrayList<>(validation);
        findings.removeIf(finding -> finding.subject().equals(Endpoint.PASSWORD));
        if (findings.stream().noneMatch(finding -> finding.subject().startsWith("connection."))) {
            findings.add(Finding.problem(Endpoint.URL, "Can't connect: " + endpoint.describe(error), List.of()));
        }
        String user = endpoint.login().getProperty("user");
        if (user != null
                && endpoint.url().startsWith(Endpoint.SQL_SERVER_PREFIX)
                && (SqlErrors.isBadLogin(error) || SqlErrors.isUnknownDatabase(error))) {
            findings.add(Finding.warning(
                    Endpoint.USER, "If it doesn't exist yet, run: " + ScriptSql.createLogin(user), List.of()));
        }
        return findings;
    }

    /** Moves a statement from the message to the script, and leaves out what {@link TableCheck} says in full. */
    private static Optional<Finding> adapt(Finding finding, Database database, boolean tablesNeedWork) {
        String key = finding.subject();
        for (String fix : List.of(FixSql.enableTracking(database.name()), FixSql.allowSnapshots(database.name()))) {
            if (finding.message().contains(fix)) {
                return Optional.of(
                        Finding.problem(database.name(), finding.message().replace(" Run: " + fix, ""), List.of(fix)));
            }
        }
        if (tablesNeedWork && (key.equals(Endpoint.USER) || key.equals(SourceConfig.TABLE_INCLUDE))) {
            return Optional.empty();
        }
        return Optional.of(
                tablesNeedWork && key.matches("(column|publication|table)\\..*")
                        ? new Finding(
                                finding.severity(),
                                key,
                                finding.message() + " Only tables that are tracked and visible count.",
                                List.of())
                        : finding);
    }

    private static List<Finding> retention(SourceDb source) {
        String database = source.database().name();
        Duration retention = source.retention().orElse(null);
        if (retention == null) {
            return List.of(Finding.warning(
                    database,
                    "AUTO_CLEANUP is off, or this login can't see the setting. Without it, Change Tracking's tables grow without end.",
                    List.of()));
        }
        String period = "Change Tracking keeps changes for " + Text.duration(retention.toSeconds());
        List<Finding> findings = new ArrayList<>();
        if (retention.toMillis() <= source.config().getLong(SourceConfig.HEARTBEAT_INTERVAL)) {
            findings.add(Finding.problem(
                    SourceConfig.HEARTBEAT_INTERVAL,
                    period + ", so an idle table's offset would expire between two heartbeats. Lower it.",
                    List.of()));
        }
        if (retention.compareTo(SHORT_RETENTION) < 0) {
            findings.add(Finding.warning(
                    database,
                    period + ". After a longer outage, tables must be copied again.",
                    List.of(ScriptSql.retain(database))));
        }
        return findings;
    }
}
