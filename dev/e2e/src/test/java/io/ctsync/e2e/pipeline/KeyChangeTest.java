package io.ctsync.e2e.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Layout;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A changed primary key goes to the same topic. {@link Topics} holds every subject to BACKWARD compatibility. */
class KeyChangeTest extends SourceFixture {
    @BeforeEach
    void track() {
        p.track(
                "t",
                "id int NOT NULL, tenant int NOT NULL, v varchar(9), CONSTRAINT pk PRIMARY KEY (id)",
                "INSERT t VALUES (1, 10, 'a'), (2, 20, 'b')");
        p.source.clockedBy(clocks).with("snapshot.mode", "when_needed");
    }

    private void changeKey(String key, String... between) {
        p.from.execute("ALTER TABLE t DISABLE CHANGE_TRACKING", "ALTER TABLE t DROP CONSTRAINT pk");
        p.from.execute(between);
        settle("ALTER TABLE t ADD CONSTRAINT pk PRIMARY KEY (" + key + ")", "ALTER TABLE t ENABLE CHANGE_TRACKING");
    }

    /** That of the last row or tombstone, as "field=value", with a question mark after an optional field. */
    private List<String> lastKey() {
        Struct key = p.topics.all().stream()
                .filter(record -> record.keySchema().name().endsWith(".t.Key"))
                .map(record -> (Struct) record.key())
                .reduce((first, second) -> second)
                .orElseThrow();
        return key.schema().fields().stream()
                .filter(field -> !field.name().equals("__ctsync_table"))
                .map(field -> field.name() + (field.schema().isOptional() ? "?=" : "=") + key.get(field))
                .toList();
    }

    @ParameterizedTest
    @EnumSource
    void everyKindOfChangeFollowsTheLast(Layout layout) {
        use(layout);
        p.source.start();
        settle();
        assertThat(lastKey()).containsExactly("id=2");

        changeKey("tenant, id");
        assertThat(lastKey()).containsExactly("tenant?=20", "id?=2");
        changeKey("id", "ALTER TABLE t ALTER COLUMN id bigint NOT NULL", "INSERT t VALUES (3000000000, 30, 'c')");
        assertThat(lastKey()).containsExactly("id?=3000000000");
        changeKey("id", "ALTER TABLE t ALTER COLUMN id varchar(12) NOT NULL");
        assertThat(lastKey()).containsExactly("id_1?=3000000000");
        changeKey("id", "DELETE t WHERE tenant = 30", "ALTER TABLE t ALTER COLUMN id int NOT NULL");
        assertThat(lastKey()).containsExactly("id_1_1?=2");

        p.source.markForCopy("t").start();
        settle();
        settle("DELETE t WHERE id = 1");
        assertThat(lastKey()).containsExactly("id_1_1?=1");
        assertThat(copies("t")).isEqualTo(6);
        assertThat(p.topics.names()).hasSize(layout == Layout.TABLE ? 2 : 1);
    }

    @Test
    void aRebuildAfterARenameGivesTheKeyItsNewName() {
        p.source.start();
        settle();
        settle("EXEC sp_rename 't.id', 'ident', 'COLUMN'", "UPDATE t SET v = 'x' WHERE ident = 1");
        assertThat(lastKey()).containsExactly("id=1");

        settle(
                "DROP TABLE t",
                "CREATE TABLE t (ident int PRIMARY KEY)",
                "INSERT t VALUES (5)",
                "ALTER TABLE t ENABLE CHANGE_TRACKING");

        assertThat(lastKey()).containsExactly("ident?=5");
    }

    @Test
    void aKeyThatStaysKeepsItsSchemaThroughCopiesAndRebuilds() {
        p.source.start();
        settle();
        p.source.markForCopy("t").start();
        settle();
        settle(
                "DROP TABLE t",
                "CREATE TABLE t (v int, id int PRIMARY KEY)",
                "INSERT t VALUES (0, 5)",
                "ALTER TABLE t ENABLE CHANGE_TRACKING");

        assertThat(lastKey()).containsExactly("id=5");
        assertThat(p.topics.schemaVersions(p.source.offset("t").get("topic") + "-key"))
                .isEqualTo(1);
    }

    @Test
    void aChangeThatLeftNoOtherTraceStopsASourceThatMayNotCopy() {
        p.from.execute("ALTER TABLE t DISABLE CHANGE_TRACKING", "DELETE t", "ALTER TABLE t ENABLE CHANGE_TRACKING");
        p.source.with("snapshot.mode", "initial").start();
        settle();

        assertThatThrownBy(() -> changeKey("tenant, id"))
                .hasMessageContaining("its primary key changed")
                .hasMessageEndingWith("Run: ctsync resync dbo.t");
    }
}
