package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Sink;
import io.ctsync.e2e.harness.Stops;
import io.ctsync.e2e.harness.Tables;
import java.util.List;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** DDL at the source, with nothing restarted. The harness holds every schema to BACKWARD compatibility. */
class SchemaChangeTest {
    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    private void start(Destination destination, String columns, String rows) {
        p = new Pipeline(destination).track("t", columns, "INSERT t VALUES " + rows);
        p.source.start();
        p.mirror();
    }

    private static String rename(String from, String to) {
        return "EXEC sp_rename 'dbo.t." + from + "', '" + to + "', 'COLUMN'";
    }

    @ParameterizedTest
    @EnumSource
    void addedColumnsReachNewAndExistingRows(Destination destination) {
        p = new Pipeline(destination).track("t", T, "INSERT t VALUES (1, 'a'), (2, 'b')");
        // A column that is added during a heartbeat's snapshot can bring a new copy.
        p.source.with("heartbeat.interval.ms", 3_600_000).start();
        p.mirror();
        p.mirror("ALTER TABLE t ADD note nvarchar(20) NULL");
        p.mirror("UPDATE t SET note = 'n' WHERE id = 1");
        assertThat(p.topics.transcript("t")).containsExactly("r id=1 v=a", "r id=2 v=b", "u id=1 v=a note=n");

        p.mirror("ALTER TABLE t ADD rank int NOT NULL DEFAULT 3");
        p.mirror("ALTER TABLE t ADD filled int NULL DEFAULT 4 WITH VALUES");
        assertThat(p.rows("SELECT rank, filled FROM dbo.t")).containsExactly("3|4", "3|4");
    }

    @ParameterizedTest
    @EnumSource
    void aDroppedColumnKeepsItsDataEvenWhenItsNameReturns(Destination destination) {
        start(destination, "id int PRIMARY KEY, v nvarchar(9) NOT NULL", "(1, 'a')");
        p.mirror("ALTER TABLE t DROP COLUMN v", "INSERT t VALUES (2)");
        assertThat(p.rows("SELECT id, v FROM dbo.t")).containsExactly("1|a", "2|null");

        p.mirror("ALTER TABLE t ADD v int", "INSERT t VALUES (3, 30)");
        assertThat(p.rows("SELECT id, v_dropped_2, v FROM dbo.t"))
                .containsExactly("1|a|null", "2|null|null", "3|null|30");
    }

    @ParameterizedTest
    @EnumSource
    void renamesNeedNoCopyAndLeaveTheKeySchemaAlone(Destination destination) {
        start(destination, "id int PRIMARY KEY, a int, b nvarchar(9)", "(1, 10, 'x'), (2, 20, 'y')");
        p.mirror(rename("id", "code"), "DELETE t WHERE code = 2");
        p.source.stop();
        p.from.execute(rename("a", "c"), rename("b", "a"), rename("c", "b"), "INSERT t VALUES (3, 30, 'z')");
        p.source.start();
        p.mirror();

        assertThat(p.rows("SELECT code, a, b FROM dbo.t")).containsExactly("1|x|10", "3|z|30");
        assertThat(p.topics.changes("t")).hasSize(4);
        assertThat(p.topics.schemaVersions("p." + p.from.name() + ".dbo.t-key")).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void aRenameIsFollowedEvenIfTheSourceLostItsOffsets(Destination destination) {
        start(destination, T, "(1, 'a')");
        p.source.close();
        p.from.execute(rename("v", "w"));
        p.source.start();
        p.mirror();

        assertThat(p.rows("SELECT * FROM dbo.t")).containsExactly("1|a");
    }

    @ParameterizedTest
    @EnumSource
    void widenedAndNullableColumns(Destination destination) {
        start(
                destination,
                "id int PRIMARY KEY, n int NOT NULL, s varchar(2), d decimal(5,2), f bit, big int, c char(2), at datetime",
                "(1, 1, 'ab', 1.25, 1, 1, 'a', '2024-01-01T00:00:00.003')");
        p.mirror(
                "ALTER TABLE t ALTER COLUMN n bigint NULL",
                "ALTER TABLE t ALTER COLUMN s varchar(9)",
                "ALTER TABLE t ALTER COLUMN d decimal(9,4)",
                "INSERT t (id, s, d) VALUES (2, 'longer', 12345.6789)");
        assertThat(p.topics.changes("t")).as("no copy, as no value changed").hasSize(2);

        p.mirror(
                "ALTER TABLE t ALTER COLUMN s nvarchar(9)",
                "ALTER TABLE t ALTER COLUMN f tinyint",
                "ALTER TABLE t ALTER COLUMN big decimal(20,0)",
                "ALTER TABLE t ALTER COLUMN c char(4)",
                "ALTER TABLE t ALTER COLUMN at datetime2(6)",
                "UPDATE t SET s = N'ж', f = 200, big = 99999999999 WHERE id = 2");
    }

    @ParameterizedTest
    @EnumSource
    void withoutAutoEvolveTheUserRunsTheStatements(Destination destination) {
        start(destination, T, "(1, 'a')");
        p.sink.with("auto.evolve", false).close();
        p.from.execute(rename("v", "w"), "INSERT t VALUES (2, 'b')");

        String message = org.assertj.core.api.Assertions.catchThrowable(p::sync).getMessage();
        assertThat(message).contains("auto.evolve is off");
        Stops.runAdvice(p, message);
        p.mirror();
    }

    @Test
    void aNameThatReturnsWithAnotherTypeIsCompatibleWithTheLastSchemaSent() {
        start(Destination.SQLSERVER, T, "(1, 'a')");
        p.from.execute(rename("v", "old"));
        p.mirror();
        p.source.restart();
        p.mirror("ALTER TABLE t ADD v int", "INSERT t VALUES (2, 'b', 20)");

        assertThat(p.topics.transcript("t")).contains("c id=2 old=b v_3=20");
    }

    @Test
    void aRenameOntoTheDestinationsOwnColumnStopsTheSink() {
        start(Destination.SQLSERVER, T, "(1, 'a')");
        p.to.execute("ALTER TABLE t ADD w int");

        assertThatThrownBy(() -> p.sync(rename("v", "w"), "INSERT t VALUES (2, 'b')"))
                .hasMessageContaining("a column of its own");
        p.to.execute(rename("w", "mine"));
        p.mirror();
    }

    @Test
    void withoutAutoEvolveAReusedNameIsNotLeftToTheUser() {
        start(Destination.SQLSERVER, T, "(1, 'a')");
        p.sink.with("auto.evolve", false).close();
        p.source.stop();
        p.from.execute("ALTER TABLE t DROP COLUMN v", "ALTER TABLE t ADD v int", "INSERT t VALUES (2, 20)");
        p.source.start();

        assertThatThrownBy(p::sync).hasMessageContaining("Turn auto.evolve on");
    }

    @ParameterizedTest
    @EnumSource
    void paddingAndARoomyColumnSurviveWidening(Destination destination) {
        p = new Pipeline(destination).track("t", "id int PRIMARY KEY, c char(5), n int", "INSERT t VALUES (1, 'a', 1)");
        p.prepare(
                "t", "id int PRIMARY KEY, c char(5), n numeric(38,0)", "id int PRIMARY KEY, c bpchar, n numeric(38,0)");
        p.source.start();
        p.mirror();
        p.mirror(
                "ALTER TABLE t ALTER COLUMN c varchar(max)",
                "ALTER TABLE t ALTER COLUMN n bigint",
                "INSERT t VALUES (2, 'b', 2)");

        assertThat(p.rows("SELECT c, n FROM dbo.t")).containsExactly("a    |1", "b|2");
    }

    @Test
    void aLateSinkTakesRecordsFromBeforeAColumnBecameRequired() {
        p = new Pipeline(Destination.POSTGRES).track("t", T, "INSERT t VALUES (1, NULL)");
        p.source.start().catchUp("t");
        List<SinkRecord> old = p.topics.all();
        p.from.execute(
                "UPDATE t SET v = 'a'",
                "ALTER TABLE t ALTER COLUMN v nvarchar(50) NOT NULL",
                "INSERT t VALUES (2, 'b')");
        p.source.catchUp("t");
        // As if compaction had left only the newest definition.
        List<SinkRecord> control = p.topics.all().stream()
                .filter(record -> record.topic().equals("p.control") && !old.contains(record))
                .toList();
        p.sink.open(p.topics.partitions());
        p.sink.put(control);
        p.sink.put(old.stream()
                .filter(record -> !record.topic().equals("p.control"))
                .toList());

        assertThat(p.rows("SELECT id, v FROM dbo.t")).containsExactly("1|null");
    }

    @ParameterizedTest
    @EnumSource
    void tablesComeAndGo(Destination destination) {
        start(destination, T, "(1, 'a')");
        p.track("empty", T).track("later", T, "INSERT later VALUES (2, 'b')").mirror();
        p.forget("t");
        p.forget("later");
        p.mirror(
                "DROP TABLE t",
                "EXEC sp_rename 'dbo.later', 'renamed'",
                "INSERT empty VALUES (3, 'c')",
                "INSERT renamed VALUES (4, 'd')");

        p.until(() -> Tables.assertEqual(p.from, p.to, "dbo", "renamed"));
        assertThat(p.rows("SELECT * FROM dbo.t")).containsExactly("1|a");
    }

    @ParameterizedTest
    @EnumSource
    void aTaskThatIsBehindWritesOldRecordsToTheRightColumns(Destination destination) {
        p = new Pipeline(destination).track("t", "id int PRIMARY KEY, a int, b int", "INSERT t VALUES (1, 10, 11)");
        p.source.start();
        p.mirror();
        p.from.execute("INSERT t VALUES (2, 20, 21)");
        p.source.catchUp("t");
        List<SinkRecord> old = p.topics.all().stream()
                .filter(record -> !record.topic().equals("p.control"))
                .skip(1)
                .toList();
        p.from.execute(
                rename("a", "c"),
                rename("b", "a"),
                rename("c", "b"),
                "ALTER TABLE t ADD n int NOT NULL DEFAULT 3",
                "INSERT t VALUES (3, 30, 31, 32)");
        p.source.catchUp("t");
        try (Sink ahead = new Sink(p.to, p.topics)) {
            ahead.drain(p.topics.partitions().stream()
                    .filter(partition -> partition.topic().equals("p.control"))
                    .toList());
        }
        p.sink.put(old);

        assertThat(p.rows("SELECT id, b, a FROM dbo.t")).containsExactly("1|10|11", "2|20|21");
        p.sink.close();
        p.mirror();
    }
}
