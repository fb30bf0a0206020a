package io.ctsync.sink;

import io.ctsync.common.Version;
import io.ctsync.common.config.Problems;
import io.ctsync.common.config.Spelling;
import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.monitor.Beans;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.procedure.ProcedureFinder;
import io.ctsync.sink.state.OffsetStore;
import io.ctsync.sink.state.StateTables;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkConnector;

/** Replays change records into SQL Server or PostgreSQL tables. */
public final class ChangeTrackingSinkConnector extends SinkConnector {
    private Map<String, String> properties = Map.of();

    @Override
    public String version() {
        return Version.CURRENT;
    }

    @Override
    public ConfigDef config() {
        return SinkConfig.definition();
    }

    @Override
    public Config validate(Map<String, String> properties) {
        Problems problems = new Problems(SinkConfig.definition(), properties);
        if (problems.isEmpty()) {
            SinkConfig config = new SinkConfig(properties);
            try (Dialect dialect = config.connect(Endpoint.VALIDATION_LOGIN_SECONDS)) {
                Optional<String> unusable = dialect.databaseProblem();
                if (unusable.isPresent()) {
                    problems.add(Endpoint.URL, unusable.get());
                    return problems.toConfig();
                }
                if (!new StateTables(dialect, config.stateSchema()).exist()) {
                    dialect.permissionProblem(config.stateSchema())
                            .ifPresent(problem -> problems.add(Endpoint.USER, problem));
                }
                new ProcedureFinder(dialect, config).reportProblems(problems::add);
            } catch (SQLException e) {
                problems.addConnectionFailure(config.endpoint(), e);
            }
        }
        return problems.toConfig();
    }

    @Override
    public Class<? extends Task> taskClass() {
        return ChangeTrackingSinkTask.class;
    }

    @Override
    public void start(Map<String, String> properties) {
        this.properties = Map.copyOf(properties);
        new Spelling(config().names()).warn(properties.keySet());
    }

    @Override
    public List<Map<String, String>> taskConfigs(int maxTasks) {
        return IntStream.range(0, maxTasks)
                .mapToObj(task -> Beans.numbered(properties, task))
                .toList();
    }

    @Override
    public boolean alterOffsets(Map<String, String> properties, Map<TopicPartition, Long> offsets) {
        SinkConfig config = new SinkConfig(properties);
        offsets.forEach((partition, offset) -> {
            if (offset != null && !config.subscribesTo(partition.topic())) {
                throw new ConnectException("The sink doesn't read the topic " + partition.topic()
                        + ". Correct its name, or add it to topics or topics.regex first.");
            }
        });
        try (Dialect dialect = config.connect(Endpoint.VALIDATION_LOGIN_SECONDS)) {
            new StateTables(dialect, config.stateSchema()).ensure();
            new OffsetStore(dialect, config.stateSchema(), config.name()).overwrite(offsets);
            dialect.commit();
            return true;
        } catch (SQLException e) {
            throw new ConnectException("Can't change the offsets in the destination: "
                    + config.endpoint().describe(e));
        }
    }

    @Override
    public void stop() {}
}
