package io.ctsync.e2e.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Stops;
import io.ctsync.e2e.harness.Tables;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The destination follows a change of the primary key. */
class NewKeyTest {
    private static final String EVERYWHERE = "io.ctsync.e2e.harness.Layout#everywhere";

    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    private void track(Layout layout, Destination destination) {
        p = layout.pipeline(destination)
                .track(
                        "t",
                        "id int NOT NULL, tenant int NOT NULL, v varchar(9), CONSTRAINT pk PRIMARY KEY (id)",
                        "INSERT t VALUES (1, 10, 'a'), (2, 10, 'b'), (3, 30, NULL)");
        p.topics.partitions(3);
        p.source.with("snapshot.mode", "when_needed");
    }

    private void start(Layout layout, Destination destination) {
        track(layout, destination);
        p.source.start();
        p.mirror();
    }

    private void changeKey(String key, String... between) {
        p.source.stop();
        p.from.execute("ALTER TABLE t DISABLE CHANGE_TRACKING", "ALTER TABLE t DROP CONSTRAINT pk");
        p.from.execute(between);
        p.from.execute(
                "ALTER TABLE t ADD CONSTRAINT pk PRIMARY KEY (" + key + ")", "ALTER TABLE t ENABLE CHANGE_TRACKING");
        Object before = p.source.offset("t").get("generation");
        p.source.start().pollUntil(() -> !before.equals(p.source.offset("t").get("generation")));
        p.source.catchUp("t");
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aKeyBecomesWider(Layout layout, Destination destination) {
        start(layout, destination);
        changeKey("id", "ALTER TABLE t ALTER COLUMN id bigint NOT NULL", "DELETE t WHERE id = 2");
        p.mirror("INSERT t VALUES (3000000000, 1, 'c')");
        p.mirror("DELETE t WHERE id = 1");
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aKeyGainsAColumnThatWasDroppedAtTheDestination(Layout layout, Destination destination) {
        start(layout, destination);
        p.sink.close();
        p.to.execute("ALTER TABLE dbo.t DROP COLUMN tenant");
        p.sink.with("table.failure.mode", "isolate");
        changeKey("tenant, id", "INSERT t VALUES (1, 20, 'c')");
        p.sync();
        assertThat(p.rows("SELECT tenant, id, v FROM dbo.t"))
                .containsExactlyInAnyOrderElementsOf(Tables.rows(p.from, "SELECT tenant, id, v FROM t"));
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aKeyGainsAColumnAndLosesItAgain(Layout layout, Destination destination) {
        start(layout, destination);
        changeKey("tenant, id", "INSERT t VALUES (1, 20, 'c')");
        p.mirror("INSERT t VALUES (1, 30, 'd')");
        p.mirror("DELETE t WHERE tenant = 20");
        changeKey("tenant", "DELETE t WHERE id = 1");
        p.mirror();
        p.mirror("UPDATE t SET id = 7");
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aKeyMovesToOtherTypesAndColumns(Layout layout, Destination destination) {
        start(layout, destination);
        changeKey(
                "id",
                "ALTER TABLE t ALTER COLUMN id varchar(12) NOT NULL",
                "INSERT t VALUES ('x', 1, 'c'), ('01', 2, 'd')");
        p.mirror();
        changeKey("id", "DELETE t WHERE id IN ('x', '01')", "ALTER TABLE t ALTER COLUMN id int NOT NULL");
        p.mirror();
        changeKey("v", "DELETE t WHERE v IS NULL", "ALTER TABLE t ALTER COLUMN v varchar(9) NOT NULL");
        p.mirror();
        changeKey(
                "uid",
                "ALTER TABLE t ADD uid uniqueidentifier NOT NULL DEFAULT NEWID()",
                "ALTER TABLE t DROP COLUMN id");
        p.mirror();
        p.mirror("INSERT t (tenant, v) VALUES (5, 'a')", "DELETE t WHERE v = 'b'");
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aSinkThatIsBehindMeetsEveryKeyAtOnce(Layout layout, Destination destination) {
        start(layout, destination);
        p.from.execute("DELETE t WHERE id = 3", "INSERT t VALUES (4, 40, 'd')");
        p.source.catchUp("t");
        changeKey("tenant, id", "INSERT t VALUES (1, 20, 'c')");
        p.from.execute("DELETE t WHERE tenant = 10");
        p.source.catchUp("t");
        changeKey("id", "ALTER TABLE t ALTER COLUMN id varchar(12) NOT NULL", "INSERT t VALUES ('x', 1, 'c')");
        p.mirror();
    }

    @ParameterizedTest
    @EnumSource
    void thePartitionsOfBothKeysArriveOneByOne(Destination destination) {
        start(Layout.TABLE, destination);
        p.from.execute("INSERT t SELECT n + 10, 1, 'n' FROM " + Pipeline.numbers(30), "DELETE t WHERE id = 1");
        p.source.catchUp("t");
        changeKey("tenant, id", "INSERT t VALUES (1, 20, 'c'), (11, 2, 'd')", "DELETE t WHERE id > 30");
        p.topics.partitions().forEach(partition -> p.sink.drain(List.of(partition)));
        p.mirror();
    }

    @ParameterizedTest
    @EnumSource
    void aPublicationsForeignKeyFollowsBothItsEnds(Destination destination) {
        track(Layout.PUBLICATION, destination);
        String reference = "ALTER TABLE child ADD CONSTRAINT fk FOREIGN KEY (parent) REFERENCES t (id)";
        p.track("child", "id int PRIMARY KEY, parent int", reference, "INSERT child VALUES (1, 1)");
        p.source.start();
        p.mirror();
        p.source.stop();
        p.from.execute("ALTER TABLE child DROP CONSTRAINT fk");
        changeKey(
                "id", "ALTER TABLE t ALTER COLUMN id bigint NOT NULL", "ALTER TABLE child ALTER COLUMN parent bigint");
        p.mirror(reference, "INSERT t VALUES (3000000000, 1, 'c')", "INSERT child VALUES (2, 3000000000)");
        assertThatThrownBy(() -> p.to.execute("INSERT INTO dbo.child VALUES (9, 99)"))
                .hasMessageContaining("fk");
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void theUsersOwnTableGetsStatementsThatWorkOnItsRows(Layout layout, Destination destination) {
        track(layout, destination);
        String columns = "id int PRIMARY KEY, tenant int, v varchar(9)";
        p.prepare("t", columns, columns);
        p.source.start();
        p.mirror();
        changeKey("tenant", "DELETE t WHERE id = 1");

        String message = Stops.after(p);

        assertThat(message).contains("the key from (id) to (tenant)");
        assertThat(p.rows("SELECT id FROM dbo.t")).hasSize(3);
        Stops.runAdvice(p, message);
        p.mirror("UPDATE t SET id = 1");
    }

    @ParameterizedTest
    @EnumSource
    void rowsWithValuesOfTheUsersAreNotDeletedUnasked(Destination destination) {
        start(Layout.TABLE, destination);
        p.to.execute("ALTER TABLE dbo.t ADD notes int", "UPDATE dbo.t SET notes = 7 WHERE id = 1");
        changeKey("id, part", "ALTER TABLE t ADD part int NOT NULL DEFAULT 1");

        String message = Stops.after(p);

        assertThat(message).contains("would lose values of your column notes");
        assertThat(p.rows("SELECT notes FROM dbo.t WHERE id = 1")).containsExactly("7");
        Stops.runAdvice(p, message);
        p.until(() -> assertThat(p.rows("SELECT id, part FROM dbo.t")).containsExactly("1|1", "2|1", "3|1"));
    }
}
