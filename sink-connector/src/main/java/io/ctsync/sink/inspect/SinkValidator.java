package io.ctsync.sink.inspect;

import io.ctsync.common.config.Problems;
import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.connection.Dialects;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.schema.ProcedureFinder;
import io.ctsync.sink.state.StateTables;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Finds what stands between a config and a running sink, as far as that can be told before any record has come. */
public final class SinkValidator {
    private SinkValidator() {}

    public static Problems validate(Map<String, String> properties) {
        Problems problems = new Problems(SinkConfig.definition(), SinkConfig.spelling(), properties);
        if (problems.isEmpty()) {
            SinkConfig config = new SinkConfig(properties);
            try (Dialect dialect = Dialects.connect(config, Endpoint.VALIDATION_LOGIN_SECONDS)) {
                checkDestination(problems, config, dialect);
            } catch (SQLException e) {
                problems.addConnectionFailure(config.endpoint(), e);
            }
        }
        return problems;
    }

    private static void checkDestination(Problems problems, SinkConfig config, Dialect dialect) throws SQLException {
        Optional<String> unusable = dialect.databaseProblem();
        if (unusable.isPresent()) {
            problems.add(Endpoint.URL, unusable.get());
            return;
        }
        if (!new StateTables(dialect, config).exist()) {
            dialect.permissionProblem(config.stateSchema()).ifPresent(problem -> problems.add(Endpoint.USER, problem));
        }
        new ProcedureFinder(dialect, config).reportProblems(problems::add);
        TablePreview preview = new TablePreview(dialect, config);
        Map<TableName, List<TableName>> mapped = new TreeMap<>();
        config.naming()
                .mappedTables()
                .forEach((source, table) -> mapped.computeIfAbsent(table, unused -> new ArrayList<>())
                        .add(source));
        for (Map.Entry<TableName, List<TableName>> table : mapped.entrySet()) {
            preview.collision(table.getKey(), table.getValue())
                    .ifPresent(problem -> problems.add(SinkConfig.TABLE_MAPPING, problem));
        }
    }
}
