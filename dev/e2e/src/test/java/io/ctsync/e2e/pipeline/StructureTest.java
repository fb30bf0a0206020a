package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Sink;
import io.ctsync.e2e.harness.Source;
import io.ctsync.testkit.SqlServer;
import io.ctsync.testkit.TestDatabase;
import java.util.Map;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.ExtractField;
import org.apache.kafka.connect.transforms.RegexRouter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Destinations that are shaped differently from their source. */
class StructureTest {
    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    @ParameterizedTest
    @EnumSource
    void schemasTablesAndColumnsCanBeRenamed(Destination destination) {
        p = new Pipeline(destination)
                .track("a", T, "INSERT a VALUES (1, 'a')")
                .track("b.c", "[No.] int PRIMARY KEY", "INSERT [b.c] VALUES (2), (3)");
        p.sink.with("schema.mapping", "DBO:erp")
                .with("table.mapping", "dbo.[b.c] : crm.customer")
                .with("column.mapping", "dbo.[b.c].[No.]:id, dbo.a.v:label");
        p.source.start();
        p.sync();
        p.sync("DELETE [b.c] WHERE [No.] = 3");

        assertThat(p.rows("SELECT a.label, c.id FROM erp.a AS a CROSS JOIN crm.customer AS c"))
                .containsExactly("a|2");
    }

    @ParameterizedTest
    @CsvSource({"column.exclude.list, dbo.t.secret", "column.include.list, dbo.t.v"})
    void aColumnThatIsLeftOutNeverReachesKafkaEvenWhenRenamed(String key, String pattern) {
        p = new Pipeline(Destination.SQLSERVER)
                .track("t", T + ", secret varchar(9)", "INSERT t VALUES (1, 'a', 'hidden')");
        p.source.with(key, pattern).start();
        p.sync();
        p.sync(
                "EXEC sp_rename 'dbo.t.secret', 'other', 'COLUMN'",
                "EXEC sp_rename 'dbo.t.v', 'w', 'COLUMN'",
                "UPDATE t SET w = 'b'");

        assertThat(p.topics.transcript("t")).containsExactly("r id=1 v=a", "u id=1 w=b");
        assertThat(p.topics.all().toString()).doesNotContain("hidden", "secret");
        assertThat(p.rows("SELECT * FROM t")).containsExactly("1|b");
    }

    @Test
    void aRenamedColumnStaysExcludedWhenTheListGrows() {
        p = new Pipeline(Destination.SQLSERVER)
                .track("t", T + ", secret varchar(9)", "INSERT t VALUES (1, 'a', 'hidden')");
        p.source.with("column.exclude.list", ".*secret").start();
        p.sync();
        p.from.execute("EXEC sp_rename 'dbo.t.secret', 'other', 'COLUMN'");
        p.source.with("column.exclude.list", ".*secret, dbo.t.v").unvalidated().restart();
        p.sync("UPDATE t SET v = 'b'");

        assertThat(p.topics.transcript("t")).containsExactly("r id=1 v=a", "u id=1");
    }

    @ParameterizedTest
    @EnumSource
    void rowsLeaveAndEnterWithTheFilter(Destination destination) {
        p = new Pipeline(destination)
                .track(
                        "t",
                        "id int PRIMARY KEY, region char(1)",
                        "INSERT t VALUES (1, 'N'), (2, 'N'), (3, 'S'), (4, 'N'), (5, NULL)");
        p.source.with("row.filter.dbo.t", "region = 'N'").start();
        p.sync();
        assertThat(p.rows("SELECT id FROM dbo.t")).containsExactly("1", "2", "4");

        p.sync(
                "DELETE t WHERE id = 1",
                "UPDATE t SET region = 'S' WHERE id = 2",
                "UPDATE t SET region = 'N' WHERE id = 5");
        assertThat(p.rows("SELECT id FROM dbo.t")).containsExactly("4", "5");
        assertThat(p.topics.transcript("t")).noneMatch(line -> line.contains("region=S"));

        p.source
                .with("row.filter.dbo.t", "region = 'S' OR id = 5")
                .with("incremental.snapshot.chunk.size", 2)
                .restart();
        p.until(() -> assertThat(p.rows("SELECT id FROM dbo.t")).containsExactly("2", "3", "5"));
    }

    @ParameterizedTest
    @CsvSource({"SQLSERVER, false", "POSTGRES, false", "SQLSERVER, true", "POSTGRES, true"})
    void severalSourcesFeedOneDestination(Destination destination, boolean oneTable) {
        p = new Pipeline(destination).track("t", T, "INSERT t VALUES (1, 'north')");
        try (TestDatabase south = SqlServer.shared().createDatabase();
                Source second = new Source(south, p.topics).with("topic.prefix", "q")) {
            south.enableChangeTracking();
            // The columns have other ids here.
            south.execute(
                    "CREATE TABLE t (v nvarchar(50), id int PRIMARY KEY)",
                    "ALTER TABLE t ENABLE CHANGE_TRACKING",
                    "INSERT t VALUES ('south', 2)");
            p.sink.with("table.name.format", oneTable ? "dbo.${source.table}" : "${source.name}.${source.table}")
                    .with("shared.table.list", oneTable ? "dbo.t" : "");
            p.source.start();
            second.start().catchUp("t");
            p.sync();
            p.sync("UPDATE t SET v = 'North'");

            assertThat(p.rows(
                            oneTable
                                    ? "SELECT id, v FROM dbo.t"
                                    : "SELECT id, v FROM p.t UNION ALL SELECT id, v FROM q.t"))
                    .containsExactly("1|North", "2|south");
        }
    }

    @Test
    void twoSinksKeepTheirOwnOffsetsInOneDestination() {
        p = new Pipeline(Destination.SQLSERVER).track("t", T, "INSERT t VALUES (1, 'a')");
        p.source.start();
        p.mirror();
        try (Sink archive = new Sink(p.to, p.topics)
                .with("name", "archive")
                .with("table.name.format", "old_${source.table}")
                .with("delete.enabled", false)) {
            p.mirror("DELETE t");
            archive.drain();
        }

        assertThat(p.rows("SELECT * FROM old_t")).containsExactly("1|a");
    }

    @ParameterizedTest
    @CsvSource({"'${source.schema}.${source.table}', t", "${topic}, routed_t"})
    void topicsCanBeRouted(String format, String table) {
        p = new Pipeline(Destination.SQLSERVER).track("t", T, "INSERT t VALUES (1, 'a'), (2, 'b')");
        try (RegexRouter<SinkRecord> router = new RegexRouter<>()) {
            router.configure(Map.of("regex", ".*\\.(.*)", "replacement", "routed_$1"));
            p.sink.with("table.name.format", format).transformedBy(router::apply);
            p.source.start();
            p.sync();
            p.sink.close();
            p.sync("DELETE t WHERE id = 1");
        }

        assertThat(p.rows("SELECT * FROM " + table)).containsExactly("2|b");
        assertThat(p.rows("SELECT name FROM sys.tables WHERE name NOT LIKE 'ctsync%'"))
                .containsExactly(table);
    }

    @ParameterizedTest
    @EnumSource
    void unwrappedRowsApplyToo(Destination destination) {
        p = new Pipeline(destination)
                .track(
                        "a b",
                        "k varchar(9) PRIMARY KEY, at datetime",
                        "INSERT [a b] VALUES ('x', '20240101'), ('y', NULL)");
        try (ExtractField<SinkRecord> unwrap = new ExtractField.Value<>()) {
            unwrap.configure(Map.of("field", "after"));
            p.sink.transformedBy(record ->
                    record.topic().equals("p.control") ? null : record.value() == null ? record : unwrap.apply(record));
            p.source.start();
            p.mirror();
            p.mirror("DELETE [a b] WHERE k = 'x'");
            p.mirror("INSERT [a b] VALUES ('x', NULL)");
        }

        assertThat(p.rows("SELECT k FROM dbo." + destination.quote("a b"))).containsExactly("x", "y");
    }
}
