package io.ctsync.cli.db;

import io.ctsync.cli.input.ConnectorFile;
import io.ctsync.cli.support.Failure;
import io.ctsync.common.Json;
import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.connection.Dialects;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.inspect.TablePreview;
import io.ctsync.sink.state.CopyState;
import io.ctsync.sink.state.PartitionProgress;
import io.ctsync.sink.state.StateTables;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** The destination database, as the sink's login and config see it. Nothing here writes. */
public final class DestinationDb implements AutoCloseable {

    private final ConnectorFile file;
    private final SinkConfig config;
    private final Dialect dialect;
    private final DestinationSql sql;

    public DestinationDb(ConnectorFile file) throws SQLException {
        this.file = file;
        this.config = file.as(SinkConfig::new);
        this.dialect = Dialects.connect(config, Endpoint.LOGIN_SECONDS);
        this.sql = new DestinationSql(dialect.ddl(), config.stateSchema());
    }

    public static DestinationDb open(ConnectorFile file) {
        return SqlWork.on("destination", file.as(SinkConfig::new).endpoint(), () -> new DestinationDb(file));
    }

    /** Each piece of work is a transaction of its own, so that no lock outlasts it. */
    public <T> T ask(SqlWork<T> work) {
        return SqlWork.on("destination", config.endpoint(), () -> {
            T result = work.run();
            dialect.rollback();
            return result;
        });
    }

    public SinkConfig config() {
        return config;
    }

    public Dialect dialect() {
        return dialect;
    }

    public boolean hasState() {
        return ask(new StateTables(dialect, config)::exist);
    }

    /** The columns that keep values from before they were left out. */
    public List<TablePreview.Leftover> leftovers(Replicated table) {
        return ask(() -> new TablePreview(dialect, config).leftovers(table.sent(), table.stamp(), table.withheld()));
    }

    /** The source tables of which a copy has begun here, and whose vanished rows aren't deleted yet. */
    public Set<Origin> awaitingSweep() {
        List<CopyState> copies = !hasState()
                ? List.of()
                : ask(() -> dialect.session()
                        .list(sql.copies(), List.of(), row -> Json.read(row.getString(1), CopyState.class)));
        return copies.stream()
                .filter(CopyState::noting)
                .map(copy -> copy.feed().origin())
                .collect(Collectors.toSet());
    }

    public boolean takes(Replicated table) {
        return takes(file, table);
    }

    /** Whether the sink subscribes to the table's topic. */
    public static boolean takes(ConnectorFile file, Replicated table) {

        try {
            return file.as(SinkConfig::new).subscribesTo(table.sent().topic());
        } catch (IllegalArgumentException e) {
            throw Failure.badInput("The sink's topics.regex is no regular expression. Correct it.");
        }
    }

    public Applied.All applied() {
        Map<TopicPartition, PartitionProgress> progress = progress();
        Map<String, Long> checkpoints = new HashMap<>();
        progress.forEach((partition, state) -> {
            if (state.sequenceNumber() != null) {
                checkpoints.put(partition.topic(), state.appliedVersion().version());
            }
        });
        return new Applied.All(progress, checkpoints);
    }

    /** Whether the sink has begun a copy of the table, as far as it keeps track of that, and hasn't ended it. */
    public boolean isCopying(Replicated table, TableName target) {
        return awaitingSweep().contains(table.sent().origin())
                || (hasState()
                        && ask(new StateTables(dialect, config)
                                        .publication(table.sent().topic())::read)
                                .copying()
                                .contains(target));
    }

    private Map<TopicPartition, PartitionProgress> progress() {
        String sink = file.name();
        return !hasState()
                ? Map.of()
                : ask(() -> new StateTables(dialect, config)
                        .offsets()
                        .read(dialect.session()
                                .list(
                                        sql.partitions(),
                                        List.of(sink),
                                        row -> new TopicPartition(row.getString(1), row.getInt(2)))));
    }

    /** The latest time at which, by the sync log, the source had not passed this version. */
    public Optional<Instant> lastSeenAt(long version) {
        return ask(() -> dialect.session()
                        .list(
                                sql.lastBatch(),
                                List.of(version, file.name(), version, file.name()),
                                row -> dialect.readInstant(row, 1).minusMillis(row.getLong(2))))
                .stream()
                .max(Comparator.naturalOrder());
    }

    @Override
    public void close() {
        dialect.close();
    }
}
