package io.ctsync.e2e.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Runs today's connectors through a scenario, and saves what they have stored at each of its stages. */
final class Recording implements AutoCloseable {
    final Replication replication = new Replication();
    final Stage.Settings settings = new Stage.Settings(new HashMap<>(), new HashMap<>(), new ArrayList<>());

    private final Scenario scenario;
    private final RecordFiles records = new RecordFiles();
    private final List<String> sourceBatches = new ArrayList<>();
    private final Map<String, Stage.Comparison> comparisons = new TreeMap<>();
    private final Map<Destination, String> procedures = new HashMap<>();
    private int stages;

    /** @param later the writes after the upgrade, of which the first batch runs before the source starts again */
    Recording(Scenario scenario, String later) throws IOException {
        assertThat(scenario.folder())
                .as("a release's files, which are never recorded again")
                .doesNotExist();
        this.scenario = scenario;
        scenario.write(Scenario.LATER, later);
        replication.topics.onAppend(records::add);
        settings.source().put("topic.prefix", "p");
        settings.sink().putAll(Map.of("name", "sink", "topics.regex", ".*"));
        // With one record per poll, the source can be stopped after any of them.
        replication.source.with("max.batch.size", 1);
    }

    /** The rows come before the tracking, so that the offset has to note that the table had some. */
    void track(String table, String columns, String rows) {
        atSource("CREATE TABLE dbo." + table + " (" + columns + ");\n"
                + (rows.isEmpty() ? "" : "INSERT dbo." + table + " VALUES " + rows + ";\n")
                + "ALTER TABLE dbo." + table + " ENABLE CHANGE_TRACKING;");
        compare(table, "SELECT * FROM dbo." + table, "SELECT * FROM dbo." + table);
    }

    void compare(String table, String atSource, String atDestination) {
        comparisons.put(table, new Stage.Comparison(atSource, atDestination));
    }

    void atSource(String script) {
        List<String> batches = Scenario.batches(script);
        replication.atSource(batches);
        sourceBatches.addAll(batches);
    }

    void atDestinations(String onSqlServer, String onPostgres) {
        replication.replicas.forEach(replica -> replica.database()
                .execute(replica.destination().pick(onSqlServer, "CREATE SCHEMA IF NOT EXISTS dbo; " + onPostgres)));
    }

    /** A dump reads only tables, so the procedure's text is added to each. */
    void installProcedure(String onSqlServer, String onPostgres) {
        atDestinations(onSqlServer, onPostgres);
        procedures.putAll(Map.of(Destination.SQLSERVER, onSqlServer, Destination.POSTGRES, onPostgres));
    }

    void start() {
        replication.configure(settings);
        replication.source.start();
    }

    void catchUp() {
        replication.source.catchUp(comparisons.keySet());
    }

    void mirror() {
        replication.mirror(comparisons);
    }

    void sendUntil(String table, Predicate<Map<String, ?>> offset) {
        replication.source.pollUntil(() -> offset.test(replication.source.offset(table)));
    }

    /** Stops both connectors, once the sinks have read the chosen topics to their end. */
    void save(String name, Predicate<String> deliveredTopics) throws IOException {
        replication.source.stop();
        List<String> delivered =
                replication.topics.names().stream().filter(deliveredTopics).toList();
        replication.deliver(delivered);
        String folder = ++stages + "-" + name;
        for (Replication.Replica replica : replication.replicas) {
            replica.sink().close();
            scenario.write(
                    Scenario.dumpFile(folder, replica.destination()),
                    DestinationDump.of(replica.database()) + procedures.getOrDefault(replica.destination(), ""));
        }
        SourceIdentity identity = SourceIdentity.of(replication.from);
        assertThat(identity.tables().values())
                .extracting(SourceIdentity.Table::created)
                .as("the create dates, which must tell the tables apart")
                .doesNotHaveDuplicates();
        List<Stage.Offset> offsets = replication.source.storedOffsets().entrySet().stream()
                .map(stored -> new Stage.Offset(new TreeMap<>(stored.getKey()), new TreeMap<>(stored.getValue())))
                .sorted(Comparator.comparing(Stage.Offset::table))
                .toList();
        Stage stage = new Stage(
                settings,
                sourceBatches.size(),
                replication.topics.all().size(),
                delivered,
                identity,
                offsets,
                comparisons);
        scenario.write(
                folder + "/stage.json",
                Scenario.JSON.writerWithDefaultPrettyPrinter().writeValueAsString(stage));
        scenario.write(Scenario.SOURCE, String.join("\nGO\n", sourceBatches));
        records.write(scenario);
    }

    @Override
    public void close() {
        replication.close();
    }
}
