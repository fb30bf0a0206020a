package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Source;
import io.ctsync.e2e.harness.Stops;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.testkit.SqlServer;
import io.ctsync.testkit.TestDatabase;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A table that is renamed at the source, or whose source is replaced, stays one table at the destination. */
class RenameTest {
    private static final String EVERYWHERE = "io.ctsync.e2e.harness.Layout#everywhere";

    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    private void start(Layout layout, Destination destination, boolean isUsers) {
        p = layout.pipeline(destination)
                .track("t", "id varchar(9) PRIMARY KEY, v int", "INSERT t VALUES ('a', 1), ('b', 2), ('c', 3)");
        p.topics.partitions(3);
        if (isUsers) {
            p.prepare("t", "id varchar(9) PRIMARY KEY, v int", "id varchar(9) PRIMARY KEY, v int");
        }
        p.source.start();
        p.mirror();
        p.forget("t");
    }

    /** The sink hears of none of it yet. */
    private void atSource(String table, String... statements) {
        p.from.execute(statements);
        p.source.catchUp(table);
    }

    private void assertEqual(String schema, String table) {
        p.until(() -> Tables.assertEqual(p.from, p.to, schema, table));
    }

    private List<String> tables() {
        return p.rows(
                "SELECT TABLE_SCHEMA, TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA IN ('dbo', 'other')");
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aRenamedTableTakesItsRowsAndItsIndexesAlong(Layout layout, Destination destination) {
        start(layout, destination, false);
        p.to.execute("ALTER TABLE dbo.t ADD mine int", "UPDATE dbo.t SET mine = 7");
        atSource("t", "INSERT t VALUES ('d', 4), ('e', 5), ('f', 6)");
        atSource("u", "EXEC sp_rename 't', 'u'", "DELETE u WHERE id IN ('a', 'd')");
        List<TopicPartition> partitions = new ArrayList<>(p.topics.partitions());
        partitions.sort(Comparator.comparing(partition -> partition.topic().endsWith(".t")));
        partitions.forEach(partition -> p.sink.drain(List.of(partition)));

        assertEqual("dbo", "u");
        assertThat(tables()).containsExactly("dbo|u");
        assertThat(p.rows("SELECT id FROM dbo.u WHERE mine = 7")).containsExactly("b", "c");
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aRenameOfLetterCaseAloneKeepsTheTable(Layout layout, Destination destination) {
        start(layout, destination, false);
        atSource("T", "EXEC sp_rename 't', 'T'", "DELETE T WHERE id = 'a'", "INSERT T VALUES ('d', 4)");

        assertEqual("dbo", "t");
        assertThat(tables()).containsExactly("dbo|t");
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aTableMovesToAnotherSchema(Layout layout, Destination destination) {
        start(layout, destination, false);
        p.from.execute("CREATE SCHEMA other", "ALTER SCHEMA other TRANSFER dbo.t", "DELETE other.t WHERE id = 'a'");

        assertEqual("other", "t");
        assertThat(tables()).containsExactly("other|t");
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void anotherTableTakesTheFormerName(Layout layout, Destination destination) {
        start(layout, destination, false);
        p.source.stop();
        p.from.execute("EXEC sp_rename 't', 'old'");
        p.track("t", T, "INSERT t VALUES (1, 'new')");
        p.source.with("snapshot.mode", "when_needed").start();

        assertEqual("dbo", "old");
        assertEqual("dbo", "t");
    }

    @ParameterizedTest
    @EnumSource
    void aPublicationsForeignKeyFollowsItsParent(Destination destination) {
        p = Layout.PUBLICATION
                .pipeline(destination)
                .track("t", T, "INSERT t VALUES (1, 'a')")
                .track(
                        "child",
                        "id int PRIMARY KEY, parent int CONSTRAINT fk REFERENCES t (id)",
                        "INSERT child VALUES (1, 1)");
        p.source.start();
        p.mirror();
        atSource("u", "EXEC sp_rename 't', 'u'", "INSERT u VALUES (2, 'b')", "INSERT child VALUES (2, 2)");

        assertEqual("dbo", "u");
        assertEqual("dbo", "child");
        assertThatThrownBy(() -> p.to.execute("INSERT INTO dbo.child VALUES (9, 99)"))
                .hasMessageContaining("fk");
    }

    @ParameterizedTest
    @EnumSource
    void theUserRenamesTheUsersOwnTableAsTold(Destination destination) {
        start(Layout.TABLE, destination, true);
        p.from.execute("CREATE SCHEMA other", "ALTER SCHEMA other TRANSFER dbo.t", "EXEC sp_rename 'other.t', 'u'");
        atSource("u", "DELETE other.u WHERE id = 'a'");

        Stops.runAdvice(p, Stops.after(p));

        assertEqual("other", "u");
        assertThat(tables()).containsExactly("other|u");
    }

    @ParameterizedTest
    @EnumSource
    void theUsersOwnTableKeepsItsNameAsTold(Destination destination) {
        start(Layout.PUBLICATION, destination, true);
        atSource("u", "EXEC sp_rename 't', 'u'", "DELETE u WHERE id = 'a'");

        assertThat(Stops.after(p)).contains("add dbo.u:dbo.t to table.mapping");
        p.sink.with("table.mapping", "dbo.u:dbo.t");

        p.until(() -> assertThat(p.rows("SELECT id FROM dbo.t")).containsExactly("b", "c"));
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aTableThatGetsItsFormerNameBackNeedsACopy(Layout layout, Destination destination) {
        start(layout, destination, false);
        atSource("u", "EXEC sp_rename 't', 'u'", "DELETE u WHERE id = 'a'");
        assertEqual("dbo", "u");
        atSource("t", "EXEC sp_rename 'u', 't'", "DELETE t WHERE id = 'b'");

        assertThat(Stops.after(p)).contains("was renamed, and no copy followed").endsWith("Run: ctsync resync dbo.t");
        p.source.markForCopy("t").start();

        assertEqual("dbo", "t");
        assertThat(tables()).containsExactly("dbo|t");
        assertThat(p.rows("SELECT needs_copy FROM ctsync.ctsync_replicas")).containsExactly("");
    }

    @Test
    void aRenameWithoutACopyIsNotPassedOffAsWhole() {
        start(Layout.TABLE, Destination.POSTGRES, false);
        p.source.stop();
        p.from.execute("EXEC sp_rename 't', 'u'", "DELETE u WHERE id = 'a'");
        p.source.with("snapshot.mode", "no_data").start().catchUp("u");

        assertThat(Stops.after(p)).endsWith("Run: ctsync resync dbo.u");
        p.source.markForCopy("u").start();

        assertEqual("dbo", "u");
    }

    @Test
    void aMoveThatWouldDropPermissionsIsLeftToTheUser() {
        start(Layout.TABLE, Destination.SQLSERVER, false);
        p.to.execute("GRANT SELECT ON t TO public");
        p.from.execute("CREATE SCHEMA other", "ALTER SCHEMA other TRANSFER dbo.t", "EXEC sp_rename 'other.t', 'u'");
        atSource("u");

        String message = Stops.after(p);

        assertThat(message).contains("drops the permissions");
        Stops.runAdvice(p, message);
        assertEqual("other", "u");
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aSourceReplacesAnotherOnceTheUserSaysSo(Layout layout, Destination destination) {
        start(layout, destination, false);
        atSource("t", "INSERT t VALUES ('late', 4)");
        p.source.stop();
        try (TestDatabase other = SqlServer.shared().createDatabase();
                Source successor = new Source(other, p.topics)
                        .with("topic.layout", layout.name().toLowerCase(Locale.ROOT))) {
            other.enableChangeTracking();
            other.execute(
                    "CREATE TABLE t (id varchar(9) PRIMARY KEY, v bigint)",
                    "INSERT t VALUES ('B', 3000000000), ('x', 9)",
                    "ALTER TABLE t ENABLE CHANGE_TRACKING");
            successor.start().catchUp("t");

            String message = assertThrows(ConnectException.class, p.sink::drain).getMessage();

            assertThat(message).contains("would be written to").endsWith("set replaced.source.list=p." + p.from.name());
            p.sink.with("replaced.source.list", "p." + p.from.name()).drain();
            Tables.assertEqual(other, p.to, "dbo", "t");
            assertThat(p.rows("SELECT source_table FROM ctsync.ctsync_replicas"))
                    .containsExactly(other.name() + ".dbo.t");
        }
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aNewTopicPrefixReplacesTheFormerOne(Layout layout, Destination destination) {
        start(layout, destination, false);
        atSource("t", "INSERT t VALUES ('late', 4)");
        p.source.stop();
        p.from.execute("DELETE t WHERE id IN ('a', 'late')");
        p.sink.with("replaced.source.list", "p." + p.from.name()).close();
        try (Source successor = new Source(p.from, p.topics)
                .with("topic.prefix", "q")
                .with("topic.layout", layout.name().toLowerCase(Locale.ROOT))) {
            successor.start().catchUp("t");
            p.sink.drain(p.topics.partitions().stream()
                    .filter(partition -> partition.topic().startsWith("q."))
                    .toList());
            p.sink.drain();
            Tables.assertEqual(p.from, p.to, "dbo", "t");
        }
    }
}
