package io.ctsync.e2e.soak;

import static org.awaitility.Awaitility.await;

import io.ctsync.e2e.demo.Layout;
import io.ctsync.testkit.UncheckedSqlException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;

/** Does to the pipelines what people do, and mends nothing. */
record Operator(Rig rig) {

    /** No foreign key refers to it, so a careless statement succeeds. */
    private static final String TABLE = "dbo.order_lines";

    /** @param letLast waits for as long as the fault's cause stays */
    void cause(Fault fault, Runnable letLast) {
        switch (fault) {
            case DROP_TABLE -> atDestinations("DROP TABLE " + TABLE);
            case EMPTY_TABLE -> atDestinations("TRUNCATE TABLE " + TABLE);
            case EDIT_ROWS -> atDestinations("UPDATE " + TABLE + " SET quantity = 7 WHERE line_no = 0");
            case CHANGE_MAPPING -> {
                mapTable(TABLE + ":dbo.elsewhere");
                letLast.run();
                mapTable("");
            }
            case CHANGE_KEY -> changeKey();
            case EXPIRE_RECORDS -> {
                connectors("-sink-").forEach(rig.stack.connect()::stop);
                letLast.run();
                withAdmin(this::expire);
                connectors("-sink-").forEach(rig.stack.connect()::resume);
            }
            case ADD_PARTITIONS -> withAdmin(this::addPartition);
            case CLONE_SOURCE -> {
                // Each has a name of its own, since Connect would give it a former one's offsets.
                String suffix = "-clone-" + rig.workload.version();
                connectors("-source").forEach(name -> rig.stack.connect().update(name + suffix, settings(name)));
                letLast.run();
                connectors("-source").forEach(name -> rig.stack.connect().delete(name + suffix));
            }
            case REVOKE_RIGHTS -> {
                rig.source.execute("REVOKE SELECT ON " + TABLE + " FROM " + Rig.SOURCE_USER);
                letLast.run();
                rig.source.execute("GRANT SELECT ON " + TABLE + " TO " + Rig.SOURCE_USER);
            }
            default -> throw new IllegalArgumentException(fault + " is no operator's");
        }
    }

    /** A statement may lose a deadlock, or come before the sink has made the table again. */
    private void atDestinations(String statement) {
        for (Replica replica : rig.replicas) {
            await(statement)
                    .atMost(Referee.PATIENCE)
                    .pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .ignoreException(UncheckedSqlException.class)
                    .untilAsserted(() -> replica.mirror().database().execute(statement));
        }
    }

    private void mapTable(String mapping) {
        for (String name : connectors("-sink-")) {
            settings(name).put("table.mapping", mapping);
            rig.configure(name, settings(name));
        }
    }

    /** Turns the key's columns round. */
    private void changeKey() {
        String where = " WHERE is_primary_key = 1 AND object_id = OBJECT_ID('" + TABLE + "')";
        String old = String.valueOf(
                rig.source.query("SELECT name FROM sys.indexes" + where).get(0).get(0));
        String alter = "ALTER TABLE " + TABLE;
        rig.workload.hold();
        rig.source.execute(
                alter + " DISABLE CHANGE_TRACKING",
                alter + " DROP CONSTRAINT [" + old + "]",
                alter + " ADD CONSTRAINT "
                        + (old.equals("turned")
                                ? "straight PRIMARY KEY (order_no, line_no)"
                                : "turned PRIMARY KEY (line_no, order_no)"),
                alter + " ENABLE CHANGE_TRACKING");
        rig.workload.resume();
    }

    private void expire(Admin admin) throws ExecutionException, InterruptedException {
        Map<TopicPartition, RecordsToDelete> all = new HashMap<>();
        for (TopicDescription topic :
                topics(admin, name -> name.endsWith(TABLE) || name.equals(Rig.prefix(Layout.PUBLICATION) + ".all"))) {
            // Kafka takes this offset for the partition's end.
            topic.partitions()
                    .forEach(info -> all.put(
                            new TopicPartition(topic.name(), info.partition()), RecordsToDelete.beforeOffset(-1)));
        }
        admin.deleteRecords(all).all().get();
    }

    private void addPartition(Admin admin) throws ExecutionException, InterruptedException {
        for (TopicDescription topic : topics(admin, name -> name.endsWith(TABLE))) {
            admin.createPartitions(Map.of(
                            topic.name(),
                            NewPartitions.increaseTo(topic.partitions().size() + 1)))
                    .all()
                    .get();
        }
    }

    private static Collection<TopicDescription> topics(Admin admin, Predicate<String> wanted)
            throws ExecutionException, InterruptedException {
        return admin.describeTopics(
                        admin.listTopics().names().get().stream().filter(wanted).toList())
                .allTopicNames()
                .get()
                .values();
    }

    private interface AdminWork {
        void run(Admin admin) throws ExecutionException, InterruptedException;
    }

    private void withAdmin(AdminWork work) {
        try (Admin admin = Admin.create(Map.of(
                AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG,
                rig.stack.endpoints().kafka()))) {
            work.run(admin);
        } catch (ExecutionException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private List<String> connectors(String part) {
        return rig.connectors.keySet().stream()
                .filter(name -> name.contains(part))
                .toList();
    }

    private Map<String, String> settings(String name) {
        return Objects.requireNonNull(rig.connectors.get(name));
    }
}
