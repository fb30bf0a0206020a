package io.ctsync.e2e.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Sink;
import io.ctsync.e2e.harness.Source;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.e2e.harness.Topics;
import io.ctsync.testkit.JdbcUrl;
import io.ctsync.testkit.SqlServer;
import io.ctsync.testkit.TestDatabase;
import io.ctsync.testkit.UncheckedSqlException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.ExtractField;

/** One source whose topics feed a sink in each kind of destination. */
final class Replication implements AutoCloseable {
    record Replica(Destination destination, TestDatabase database, Sink sink) {}

    final Topics topics = new Topics();
    final List<Replica> replicas = Arrays.stream(Destination.values())
            .map(destination -> {
                TestDatabase database = destination.createDatabase();
                return new Replica(destination, database, new Sink(database, topics));
            })
            .toList();

    /** Its name and collation are fixed, because stored digests are made from them. */
    final TestDatabase from = TestDatabase.create(
            JdbcUrl.parse(SqlServer.shared().url()), "ctsync_golden", "COLLATE SQL_Latin1_General_CP1_CI_AS");

    final Source source = new Source(from, topics);

    Replication() {
        from.enableChangeTracking();
    }

    void configure(Stage.Settings settings) {
        settings.source().forEach(source::with);
        ExtractField<SinkRecord> unwrap = new ExtractField.Value<>();
        unwrap.configure(Map.of("field", "after"));
        for (Replica replica : replicas) {
            settings.sink().forEach(replica.sink::with);
            replica.sink.transformedBy(record -> {
                if (!(record.value() instanceof Struct value)
                        || !settings.unwrapped()
                                .contains(value.getStruct("source").getString("table"))) {
                    return record;
                }
                return value.schema().field("after") == null ? null : unwrap.apply(record);
            });
        }
    }

    /** The shipped script grants to a user that the tests don't have. */
    void atSource(List<String> batches) {
        from.execute(batches.stream()
                .map(batch -> batch.replace("TO ctsync;", "TO public;"))
                .toArray(String[]::new));
    }

    /** Puts everything back as the release left it, and starts nothing. */
    void restore(Scenario scenario, String name) {
        Stage stage = scenario.stage(name);
        atSource(Scenario.batches(scenario.read(Scenario.SOURCE)).subList(0, stage.sourceBatches()));
        SourceIdentity recorded = stage.identity();
        SourceIdentity rebuilt = SourceIdentity.of(from);
        assumeTrue(
                SqlServer.shared().emulated() || rebuilt.version() == recorded.version(),
                "This server draws other versions for the same statements than the recorded one did.");
        assertThat(rebuilt.version()).isEqualTo(recorded.version());

        configure(stage.settings());
        stage.offsets().forEach(stored -> source.storeOffset(stored.partition(), recorded.translate(stored, rebuilt)));
        RecordFiles.read(scenario, line -> recorded.translate(line, rebuilt)).fill(topics, stage.records());
        for (Replica replica : replicas) {
            String dump = recorded.translate(scenario.dump(name, replica.destination), rebuilt);
            replica.database.execute(Scenario.batches(dump).toArray(String[]::new));
        }
    }

    void deliver(List<String> topicNames) {
        replicas.forEach(replica -> replica.sink.drain(topics.partitions().stream()
                .filter(partition -> topicNames.contains(partition.topic()))
                .toList()));
    }

    /** Delivers everything up to the source's version, and fails unless both destinations then become equal to it. */
    void mirror(Map<String, Stage.Comparison> comparisons) {
        source.catchUp(comparisons.keySet());
        for (Replica replica : replicas) {
            Pipeline.patiently()
                    .ignoreException(UncheckedSqlException.class)
                    .atMost(Duration.ofSeconds(20))
                    .untilAsserted(() -> {
                        replica.sink.drain();
                        comparisons.forEach(
                                (table, queries) -> assertThat(Tables.rows(replica.database, queries.destination()))
                                        .as("the rows of %s on %s", table, replica.destination)
                                        .isEqualTo(Tables.rows(from, queries.source())));
                    });
        }
    }

    @Override
    public void close() {
        source.close();
        from.close();
        for (Replica replica : replicas) {
            replica.sink.close();
            replica.database.close();
        }
    }
}
