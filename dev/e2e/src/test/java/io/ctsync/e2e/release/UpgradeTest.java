package io.ctsync.e2e.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Tables;
import io.ctsync.e2e.release.Replication.Replica;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Today's connectors take over, with a release's configs, from each state in which that release was stopped. */
class UpgradeTest {
    private static final List<String> LASTING_OFFSET_FIELDS =
            List.of("generation", "full_copy", "begin_version", "had_rows", "topic", "publication");

    private final Replication replication = new Replication();
    private final Set<String> offsetFieldsWritten = new HashSet<>();
    private final Map<Replica, List<String>> releasedLogs = new HashMap<>();
    private Stage stage;

    static Stream<Arguments> stages() {
        return Scenario.all().flatMap(scenario -> scenario.stages().stream().map(name -> Arguments.of(scenario, name)));
    }

    @AfterEach
    void close() {
        replication.close();
    }

    @ParameterizedTest(name = "{0}/{1}")
    @MethodSource("stages")
    void losesNothingAndCopiesNothingAgain(Scenario scenario, String name) {
        stage = scenario.stage(name);
        replication.restore(scenario, name);
        replication.topics.onAppend((sent, received) -> {
            if (sent.sourceOffset() != null) {
                offsetFieldsWritten.addAll(sent.sourceOffset().keySet());
            }
        });
        Map<Replica, List<String>> constraints = new HashMap<>();
        for (Replica replica : replication.replicas) {
            constraints.put(replica, DestinationConstraints.identities(replica));
            releasedLogs.put(replica, log(replica));
        }
        List<String> later = Scenario.batches(scenario.read(Scenario.LATER));

        replication.atSource(later.subList(0, 1));
        replication.source.start();
        replication.mirror(stage.comparisons());
        stage.tableOffsets().forEach(this::assertResumed);
        int resumed = replication.topics.all().size();

        for (String batch : later.subList(1, later.size())) {
            replication.atSource(List.of(batch));
            replication.source.catchUp(stage.comparisons().keySet());
        }
        replication.mirror(stage.comparisons());

        assertThat(recordsFrom(resumed)).extracting(StoredNames::kind).doesNotContain("r", "copy_started");
        assertNoChangeWasSentTwice();
        assertReleasedNamesAreStillSent();
        for (Replica replica : replication.replicas) {
            assertLogShowsOnlyWhatWasDue(replica);
            assertThat(DestinationConstraints.namesInForce(replica))
                    .as("the constraints in force on %s", replica.destination())
                    .containsExactlyInAnyOrderElementsOf(DestinationConstraints.namesIn(
                            scenario.dump(scenario.stages().get(0), replica.destination())));
            // A copy suspends constraints, which on PostgreSQL means dropping them.
            if (!stage.isCopying()) {
                assertThat(DestinationConstraints.identities(replica)).isEqualTo(constraints.get(replica));
            }
            assertThat(Tables.rows(replica.database(), "SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES"))
                    .noneMatch(table -> table.startsWith("ctsync_seen_"));
        }
    }

    private void assertResumed(Stage.Offset stored) {
        Map<String, Object> released = stored.offset();
        Map<String, Object> now = new HashMap<>(replication.source.offset(stored.table()));
        assertThat(now.get("shape").toString().split(" "))
                .contains(released.get("shape").toString().split(" "));
        if (released.get("copy").equals("AGAIN")) {
            assertThat((Long) now.get("generation")).isGreaterThan((Long) released.get("generation"));
        } else {
            LASTING_OFFSET_FIELDS.forEach(field -> assertThat(now).containsEntry(field, released.get(field)));
            assertThat(sentNow("copy_started", stored.table())).isEmpty();
        }

        List<Struct> copied = sentNow("r", stored.table());
        if (released.get("copy").equals("DONE")) {
            assertThat(copied)
                    .as("rows of %s that were copied again", stored.table())
                    .isEmpty();
            return;
        }
        List<Integer> ids = replication
                .from
                .query(stage.comparisons().get(stored.table()).source())
                .stream()
                .map(row -> (Integer) row.get(0))
                .sorted()
                .toList();
        int lastCopied = released.get("copy").equals("CLOSING")
                ? Integer.MAX_VALUE
                : Integer.parseInt(released.getOrDefault("copy_key_1", -1).toString());
        List<Integer> due = ids.stream().filter(id -> id > lastCopied).toList();
        List<Integer> sent = copied.stream()
                .map(row -> row.getStruct("after").getInt32("id"))
                .toList();
        assertThat(sent.stream().limit(due.size())).as("the rest of the copy").isEqualTo(due);
        assertThat(now).containsEntry("copy_rows", (long) ids.size());
        // The table layout ends a resumed copy by repeating rows, to learn where each partition ends.
        boolean mayRepeat = !stage.isPublication() && !released.get("copy").equals("AGAIN");
        assertThat(sent.subList(due.size(), sent.size())).hasSizeLessThanOrEqualTo(mayRepeat ? ids.size() : 0);
    }

    private void assertNoChangeWasSentTwice() {
        assertThat(replication.topics.all().stream()
                        .filter(record -> Set.of("c", "u", "d").contains(StoredNames.kind(record)))
                        .filter(record -> source(record).get("change_version") != null)
                        .map(record -> record.topic() + " " + record.key() + " "
                                + source(record).get("change_version")))
                .isNotEmpty()
                .doesNotHaveDuplicates();
    }

    private void assertReleasedNamesAreStillSent() {
        // Only an interrupted read stores a key. If that were misread, the other checks would see rows sent twice.
        stage.tableOffsets()
                .forEach(stored -> assertThat(offsetFieldsWritten)
                        .containsAll(stored.offset().keySet().stream()
                                .filter(field -> !field.contains("_key_"))
                                .toList()));
        Map<String, Set<String>> released =
                StoredNames.in(replication.topics.all().subList(0, stage.records()));
        StoredNames.in(recordsFrom(stage.records()))
                .forEach((kind, names) -> assertThat(names)
                        .as("the names in the record '%s'", kind)
                        .containsAll(released.getOrDefault(kind, Set.of())));
    }

    /** The sink prunes old rows, so only those that today's sink added are counted. */
    private void assertLogShowsOnlyWhatWasDue(Replica replica) {
        List<String> added = new ArrayList<>(log(replica));
        added.removeAll(releasedLogs.get(replica));
        List<String> statuses = added.stream().map(row -> row.split("\\|")[0]).toList();
        assertThat(statuses).as("%s", added).contains("APPLIED").doesNotContain("MISMATCH", "INCOMPLETE", "REJECTED");
        if (!stage.isCopying() && stage.delivered().containsAll(replication.topics.names())) {
            assertThat(statuses).as("%s", added).doesNotContain("COPYING", "SWEPT");
        }
        if (stage.isPublication()) {
            assertThat(statuses).contains("OK");
        }
        if (stage.settings().source().containsKey("calls.enabled")) {
            assertThat(sentNow("call", ""))
                    .as("the call that the release's helper announced")
                    .hasSize(1);
            long releasedRuns = releasedLogs.get(replica).stream()
                    .filter(row -> row.startsWith("CALLED"))
                    .count();
            long calls = replication.topics.all().stream()
                    .map(StoredNames::kind)
                    .filter("call"::equals)
                    .count();
            assertThat(statuses).filteredOn("CALLED"::equals).hasSize((int) (calls - releasedRuns));
        }
    }

    private static List<String> log(Replica replica) {
        return Tables.rows(
                replica.database(), "SELECT status, table_name, to_version, logged_at, detail FROM ctsync.ctsync_log");
    }

    private List<Struct> sentNow(String kind, String table) {
        return recordsFrom(stage.records()).stream()
                .filter(record -> StoredNames.kind(record).equals(kind)
                        && source(record).get("table").equals(table))
                .map(record -> (Struct) record.value())
                .toList();
    }

    private List<SinkRecord> recordsFrom(int first) {
        return replication.topics.all().stream().skip(first).toList();
    }

    private static Struct source(SinkRecord record) {
        return ((Struct) record.value()).getStruct("source");
    }
}
