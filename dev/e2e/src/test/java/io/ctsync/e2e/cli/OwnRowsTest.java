package io.ctsync.e2e.cli;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Source;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.testkit.JdbcUrl;
import io.ctsync.testkit.SqlServer;
import io.ctsync.testkit.TestDatabase;
import io.ctsync.testkit.emulator.Emulator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The sink changes no row that isn't its own until it is told to. */
class OwnRowsTest extends Fixture {
    private static final String EVERYWHERE = "io.ctsync.e2e.harness.Layout#everywhere";
    private static final String THREE = "INSERT t VALUES (1, 'a'), (2, 'b'), (3, 'c')";

    private void open(Layout layout, Destination destination) {
        open(new Pipeline(destination)).track("t", T, THREE);
        layout(layout.name());
    }

    private void prepareWithRows() {
        p.prepare("t", T, "id int PRIMARY KEY, v text");
        p.to.execute("INSERT INTO dbo.t VALUES (1, 'own'), (7, 'own'), (8, 'own'), (9, 'own')");
    }

    @ParameterizedTest
    @EnumSource
    void aSinkOnItsSourcesUrlWritesNothing(Layout layout) {
        open(layout, Destination.SQLSERVER);
        p.source.start().catchUp("t");
        p.source.stop();
        p.from.execute("UPDATE t SET v = 'newer'", "INSERT t VALUES (4, 'newer')");
        sink("connection.url", p.from.url());
        sink("delete.extra.rows", "true");

        assertThat(cli.run("check").out()).contains("PROBLEM dbo.t", "would overwrite its own source");
        assertThatThrownBy(() -> Pipeline.patiently().until(() -> p.sink.deliver(1)))
                .hasMessageContainingAll("dbo.t", "would overwrite its own source");
        assertThat(Tables.rows(p.from, "SELECT name FROM sys.tables")).containsExactly("t");
        assertThat(Tables.rows(p.from, "SELECT DISTINCT v FROM t")).containsExactly("newer");

        sink("table.name.format", "dbo.${source.table}_copy");
        p.source.start();
        p.sync();
        assertThat(Tables.rows(p.from, "SELECT * FROM t_copy"))
                .hasSize(4)
                .isEqualTo(Tables.rows(p.from, "SELECT * FROM t"));

        sink("table.name.format", "DBO.T");
        p.sink.close();
        assertThatThrownBy(() -> p.sync("DELETE t WHERE id = 1"))
                .hasMessageContaining("would overwrite its own source");
    }

    @Test
    void norDoRecordsThatDoNotNameTheirServer() {
        open(Layout.TABLE, Destination.SQLSERVER);
        p.source.start().catchUp("t");
        p.topics
                .all()
                .forEach(record -> ((Struct) record.value()).getStruct("source").put("database_id", null));
        sink("connection.url", p.from.url());
        sink("delete.extra.rows", "true");

        assertThatThrownBy(p.sink::drain).hasMessageContainingAll("would overwrite its own source", "only a copy");
    }

    @Test
    void aTrackedNamesakeOnAnotherServerIsALegalDestination() {
        try (Emulator otherServer = Emulator.start()) {
            TestDatabase from = SqlServer.shared().createDatabase();
            TestDatabase namesake = TestDatabase.create(JdbcUrl.parse(otherServer.jdbcUrl()), from.name(), "");
            namesake.enableChangeTracking();
            namesake.execute("CREATE TABLE t (" + T + ")", "ALTER TABLE t ENABLE CHANGE_TRACKING");
            open(new Pipeline(from, namesake)).track("t", T, THREE).source.start();

            p.mirror();
            assertThat(cli.run("verify").exit()).isZero();
            p.close();
        }
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aTableWithRowsIsLeftAloneUntilTheUserHasChosen(Layout layout, Destination destination) {
        open(layout, destination);
        prepareWithRows();
        p.from.execute("ALTER TABLE t ADD later int", "INSERT t (id) VALUES (7)", "DELETE t WHERE id = 7");
        p.source.start();

        assertThatThrownBy(p::sync).hasMessageContainingAll("dbo.t has 4 rows", "delete.extra.rows");
        assertThat(p.rows("SELECT * FROM dbo.t")).containsExactly("1|own", "7|own", "8|own", "9|own");

        sink("delete.extra.rows", "true");
        p.mirror();
        // From here on the rows are all the sink's own.
        p.sink.without("delete.extra.rows").close();
        p.source.markForCopy("t").start();
        p.mirror("DELETE t WHERE id = 2");
    }

    @ParameterizedTest
    @EnumSource
    void rowsThatWereKeptAreNotDeletedOnceTheOptionIsGone(Layout layout) {
        open(layout, Destination.POSTGRES);
        prepareWithRows();
        sink("delete.extra.rows", "false");
        p.source.start();
        p.sync();
        p.sink.without("delete.extra.rows").close();
        p.source.markForCopy("t").start();

        assertThatThrownBy(p::sync).hasMessageContaining("dbo.t has 6 rows");
        assertThat(p.rows("SELECT id FROM dbo.t")).hasSize(6);
    }

    @ParameterizedTest
    @EnumSource
    void aStartWithoutACopyNeedsNoSettingAndItsFirstCopyDoes(Layout layout) {
        open(layout, Destination.POSTGRES);
        prepareWithRows();
        source("snapshot.mode", "no_data");
        assertThat(cli.run("check").exit()).isZero();
        p.source.start();
        p.sync();
        p.sync("INSERT t VALUES (4, 'd')");
        assertThat(p.rows("SELECT id FROM dbo.t")).containsExactly("1", "4", "7", "8", "9");

        p.source.markForCopy("t").start();
        assertThatThrownBy(p::sync).hasMessageContaining("dbo.t has 5 rows");
        p.to.execute("DELETE FROM dbo.t");
        p.mirror();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void deletingExtraRowsCascadesIntoNoOtherTable(Layout layout, Destination destination) {
        open(layout, destination);
        prepareWithRows();
        p.prepare(
                "notes",
                "id int PRIMARY KEY, t int CONSTRAINT note_of_t REFERENCES dbo.t (id) ON DELETE CASCADE",
                "id int PRIMARY KEY, t int CONSTRAINT note_of_t REFERENCES dbo.t ON DELETE SET NULL");
        p.to.execute("INSERT INTO dbo.notes VALUES (1, 1), (2, 8), (3, 9)");
        sink("delete.extra.rows", "true");
        p.source.start();

        assertThatThrownBy(p::mirror)
                .hasMessageContainingAll("rows of dbo.notes", "note_of_t", "delete.extra.rows=false");
        assertThat(p.rows("SELECT * FROM dbo.notes")).containsExactly("1|1", "2|8", "3|9");

        p.to.execute("UPDATE dbo.notes SET t = 1");
        p.mirror();
        assertThat(p.rows("SELECT * FROM dbo.notes")).containsExactly("1|1", "2|1", "3|1");
    }

    @ParameterizedTest
    @EnumSource
    void aChoiceToDeleteThatWasWithdrawnInTimeNoLongerCounts(Layout layout) {
        open(layout, Destination.POSTGRES);
        prepareWithRows();
        p.to.execute("CREATE TABLE notes (t int REFERENCES dbo.t ON DELETE CASCADE)", "INSERT INTO notes VALUES (8)");
        sink("delete.extra.rows", "true");
        p.source.start();
        assertThatThrownBy(p::mirror).hasMessageContaining("delete.extra.rows=false");
        sink("delete.extra.rows", "false");
        p.until(() -> assertThat(p.rows("SELECT id FROM dbo.t")).hasSize(6));
        p.sync();

        p.to.execute("DELETE FROM notes");
        p.sink.without("delete.extra.rows").close();
        p.source.markForCopy("t").start();
        assertThatThrownBy(p::sync).hasMessageContaining("dbo.t has 6 rows");
    }

    @Test
    void norIntoOneThatTheLoginCannotSee() {
        open(Layout.TABLE, Destination.SQLSERVER);
        prepareWithRows();
        sink("connection.url", newUser(p.to));
        sink("delete.extra.rows", "true");
        String user = "u_" + p.to.name();
        p.to.execute(
                "CREATE SCHEMA other",
                "CREATE TABLE other.notes (id int PRIMARY KEY, t int REFERENCES dbo.t (id) ON DELETE CASCADE)",
                "INSERT other.notes VALUES (1, 8)",
                "CREATE SCHEMA ctsync AUTHORIZATION " + user,
                "GRANT CREATE TABLE TO " + user,
                "GRANT SELECT, INSERT, UPDATE, DELETE ON dbo.t TO " + user);
        p.source.start();

        assertThatThrownBy(p::mirror).hasMessageContaining("GRANT VIEW DEFINITION TO [" + user + "];");
        p.to.execute("GRANT VIEW DEFINITION TO [" + user + "];");
        assertThatThrownBy(p::mirror).hasMessageContainingAll("could cascade into other.notes", "Grant it SELECT");
        p.to.execute("GRANT SELECT ON [other].[notes] TO [" + user + "];");
        assertThatThrownBy(p::mirror).hasMessageContaining("1 rows of other.notes");
        p.to.execute("UPDATE other.notes SET t = 1");
        p.mirror();
        assertThat(p.rows("SELECT * FROM other.notes")).containsExactly("1|1");
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void twoTablesShareOneOnlyOnceItIsDeclaredShared(Layout layout, Destination destination) {
        open(layout, destination);
        p.from.execute(
                "CREATE SCHEMA sales",
                "CREATE TABLE sales.t (" + T + ")",
                "ALTER TABLE sales.t ENABLE CHANGE_TRACKING",
                "INSERT sales.t VALUES (4, 'sales')");
        sink("table.name.format", "dbo.${source.table}");
        p.source.start().pollUntil(() -> p.topics.changes("t").size() == 4);

        assertThat(cli.run("check").out()).contains("PROBLEM dbo.t: Both dbo.t and sales.t", "shared.table.list");
        assertThatThrownBy(p::sync).hasMessageContainingAll(".dbo.t (", ".sales.t (", "shared.table.list");
        assertThat(p.rows("SELECT id FROM dbo.t"))
                .as("one table's rows at most")
                .isIn(List.of(), List.of("1", "2", "3"), List.of("4"));

        sink("shared.table.list", "dbo.t");
        p.until(() -> assertThat(p.rows("SELECT id FROM dbo.t")).containsExactly("1", "2", "3", "4"));
        assertThat(cli.run("check").exit()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSecondTenantIsRefusedBeforeItOverwritesTheFirst(boolean unwrapped) {
        open(Layout.TABLE, Destination.POSTGRES);
        try (TestDatabase tenant = SqlServer.shared().createDatabase();
                Source second = new Source(tenant, p.topics).with("topic.prefix", "q")) {
            if (unwrapped) {
                p.sink.transformedBy(record -> record.topic().endsWith(".control")
                        ? null
                        : record.newRecord(
                                record.topic(),
                                record.kafkaPartition(),
                                record.keySchema(),
                                record.key(),
                                ((Struct) record.value()).getStruct("after").schema(),
                                ((Struct) record.value()).getStruct("after"),
                                null));
            }
            p.source.start();
            p.mirror();
            tenant.enableChangeTracking();
            tenant.execute(
                    "CREATE TABLE t (" + T + ")",
                    "ALTER TABLE t ENABLE CHANGE_TRACKING",
                    "INSERT t VALUES (1, 'other')");
            second.start().catchUp("t");

            assertThatThrownBy(p.sink::drain).hasMessageContainingAll(p.from.name(), tenant.name());
            Tables.assertEqual(p.from, p.to, "dbo", "t");

            sink("table.name.format", "${source.name}.${source.table}");
            p.sink.resetOffsets();
            p.sink.drain();
            assertThat(p.rows("SELECT v FROM p.t UNION ALL SELECT v FROM q.t")).containsExactly("a", "b", "c", "other");
        }
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aTableThatTookAReplicasNameIsNotTheSinksOwn(Layout layout, Destination destination) {
        open(layout, destination);
        p.source.start();
        p.mirror();
        p.to.execute("DROP TABLE dbo.t");
        prepareWithRows();
        p.source.markForCopy("t").start();

        assertThatThrownBy(p::sync).hasMessageContaining("dbo.t has 4 rows");
        assertThat(p.rows("SELECT DISTINCT v FROM dbo.t")).containsExactly("own");
    }

    @Test
    void anotherConnectorsSnapshotAndDeletesAreHeldToTheSameRules() {
        open(Layout.TABLE, Destination.POSTGRES);
        prepareWithRows();
        AtomicReference<String> tenant = new AtomicReference<>("first");
        p.sink.transformedBy(record -> {
            if (record.value() == null || record.topic().endsWith(".control")) {
                return null;
            }
            ((Struct) record.value())
                    .getStruct("source")
                    .put("connector", "other")
                    .put("name", tenant.get());
            return record;
        });
        p.source.start();
        assertThatThrownBy(p::sync).hasMessageContaining("dbo.t has 4 rows");
        sink("delete.extra.rows", "false");
        p.sync();

        tenant.set("second");
        assertThatThrownBy(() -> p.sync("DELETE t WHERE id = 2"))
                .hasMessageContainingAll("prefix first", "prefix second");
        assertThat(p.rows("SELECT id FROM dbo.t")).contains("2");
    }

    @Test
    void validationRefusesAMappingThatMergesTables() {
        open(Layout.TABLE, Destination.POSTGRES);
        sink("table.mapping", "dbo.a:public.x, dbo.b:public.x");

        assertThat(p.sink.validate().get("table.mapping"))
                .singleElement()
                .asString()
                .contains("Both dbo.a and dbo.b");
        assertThat(p.sink.with("shared.table.list", "public\\..*").validate()).isEmpty();
    }
}
