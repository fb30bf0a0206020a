package io.ctsync.e2e.release;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.e2e.harness.Topics;
import io.ctsync.e2e.release.Replication.Replica;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Today's sink reads a release's topics from their start, into destinations that have no tables yet. */
class ReleasedTopicsTest {
    private static final Pattern TABLE = Pattern.compile("(?m)^CREATE TABLE (\\S+) (.*)");
    private static final Pattern COLUMN = Pattern.compile("(?:^\\(|, )\\[?([a-z_0-9]+)]? ");

    static Stream<Scenario> layouts() {
        return Scenario.all().filter(scenario -> scenario.toString().matches(".*\\W(table|publication)"));
    }

    @ParameterizedTest
    @MethodSource("layouts")
    void storesItsStateUnderTheReleasedNames(Scenario scenario) {
        RecordFiles records = RecordFiles.read(scenario, UnaryOperator.identity());
        try (Replication replication = new Replication()) {
            for (Replica replica : replication.replicas) {
                String dump = scenario.dump(scenario.stages().get(0), replica.destination());
                if (dump.contains("CREATE PROCEDURE")) {
                    replica.database()
                            .execute(replica.destination().pick("", "CREATE SCHEMA dbo; ")
                                    + dump.substring(dump.indexOf("CREATE PROCEDURE")));
                }
            }
            for (String name : scenario.stages()) {
                Stage stage = scenario.stage(name);
                replication.configure(stage.settings());
                records.fill(replication.topics, stage.records());
                // Where the release's sinks were behind, a stage doesn't say how far they had read.
                if (!stage.delivered().isEmpty()) {
                    replication.deliver(stage.delivered());
                    replication.replicas.forEach(
                            replica -> assertHolds(replica, name, scenario.dump(name, replica.destination())));
                }
            }
        }
    }

    @Test
    void theFilesHoldEveryKindOfRecordAndOffset() {
        assertThat(layouts().flatMap(scenario -> {
                    Topics topics = new Topics();
                    RecordFiles.read(scenario, UnaryOperator.identity()).fill(topics, (int)
                            scenario.read(RecordFiles.RECORDS).lines().count());
                    return topics.all().stream().map(StoredNames::kind);
                }))
                .contains("r", "c", "u", "d", "tombstone", "definition", "position", "copy_started", "copy_finished")
                .contains("resumed", "member", "content", "checkpoint", "call");
        List<Stage.Offset> offsets = Scenario.all()
                .flatMap(scenario -> scenario.stages().stream().map(scenario::stage))
                .flatMap(stage -> stage.tableOffsets().stream())
                .toList();
        assertThat(offsets)
                .extracting(stored -> stored.offset().get("copy"))
                .contains("RUNNING", "REFILTERING", "CLOSING", "DONE", "AGAIN");
        assertThat(offsets)
                .flatMap(stored -> stored.offset().keySet())
                .contains("copy_key_2", "change_key_2", "needed_version");
        assertThat(offsets)
                .anyMatch(stored -> stored.offset().get("shape").toString().matches(".* retired:.* excluded:.*"));
        assertThat(layouts().filter(scenario -> scenario.toString().endsWith("publication")))
                .isNotEmpty()
                .allSatisfy(scenario -> Stream.of(Destination.values())
                        .forEach(destination -> assertThat(DestinationConstraints.namesIn(
                                        scenario.dump(scenario.stages().get(0), destination)))
                                .hasSize(4)));
    }

    /** Selecting the released columns from the released tables fails if one of them has another name now. */
    private static void assertHolds(Replica replica, String stage, String dump) {
        List<MatchResult> tables = TABLE.matcher(dump).results().toList();
        assertThat(tables).isNotEmpty();
        for (MatchResult created : tables) {
            String table = created.group(1);
            String columns = COLUMN.matcher(created.group(2))
                    .results()
                    .map(column -> column.group(1))
                    .collect(joining(", "));
            List<String> rows = Tables.rows(replica.database(), "SELECT " + columns + " FROM " + table);
            List<String> released = dump.lines()
                    .filter(line -> line.startsWith("INSERT INTO " + table + " "))
                    .toList();
            String where = table + " on " + replica.destination() + " at " + stage;
            if (table.startsWith("dbo.")) {
                assertThat(rows).as(where).hasSameSizeAs(released);
            } else if (table.equals("ctsync.ctsync_log")) {
                // A verification compares the released digests with those that today's code computes.
                assertThat(rows).as(where).noneMatch(row -> row.matches(".*\\|(MISMATCH|INCOMPLETE|REJECTED)\\|.*"));
                assertThat(rows)
                        .as(where)
                        .filteredOn(row -> row.contains("|OK|"))
                        .hasSameSizeAs(released.stream()
                                .filter(row -> row.contains("'OK'"))
                                .toList());
            } else if (table.equals("ctsync.ctsync_keys") && !released.isEmpty()) {
                // The release also kept the keys of deleted rows.
                assertThat(StoredNames.in(String.join("\n", rows)))
                        .as(where)
                        .isNotEmpty()
                        .isSubsetOf(StoredNames.in(String.join("\n", released)));
            } else {
                assertThat(StoredNames.in(String.join("\n", rows)))
                        .as(where)
                        .containsAll(StoredNames.in(String.join("\n", released)));
            }
        }
    }
}
