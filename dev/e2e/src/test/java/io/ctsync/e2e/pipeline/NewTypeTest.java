package io.ctsync.e2e.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Stops;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The destination follows a change of a column's type, or says how. */
class NewTypeTest {
    private static final String EVERYWHERE = "io.ctsync.e2e.harness.Layout#everywhere";

    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    /** Each type with a value that few others hold. */
    private static final List<List<String>> TYPES = List.of(
            List.of("int", "70000"),
            List.of("varchar(40)", "'text'"),
            List.of("uniqueidentifier", "NEWID()"),
            List.of("nvarchar(9)", "N'ж'"),
            List.of("datetime2(3)", "'2024-01-02T03:04:05.678'"),
            List.of("date", "'2024-05-06'"),
            List.of("nvarchar(max)", "N'longer than nine'"),
            List.of("varchar(3)", "'1.5'"),
            List.of("decimal(9,3)", "123456.789"),
            List.of("float", "1e30"),
            List.of("tinyint", "200"),
            List.of("bit", "1"),
            List.of("char(5)", "'ab'"),
            List.of("time(0)", "'01:02:03'"));

    private void start(Layout layout, Destination destination, String columns, boolean isUsers) {
        p = layout.pipeline(destination).track("t", columns);
        p.topics.partitions(2);
        if (isUsers) {
            p.prepare("t", columns, columns);
        }
        p.source.start();
        p.mirror();
    }

    /** The source's own values are cleared first, which the destination hears of only after the change of type. */
    private void retype(List<String> type) {
        p.source.stop();
        p.from.execute(
                "UPDATE t SET v = NULL",
                "ALTER TABLE t ALTER COLUMN v " + type.get(0),
                "UPDATE t SET v = " + type.get(1));
        p.source.start();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void theSinksOwnTableGoesThroughEveryKindOfType(Layout layout, Destination destination) {
        start(layout, destination, "id int PRIMARY KEY, v smallint", false);
        p.mirror("INSERT t VALUES (1, 1), (2, NULL), (3, 3)");
        for (List<String> type : TYPES) {
            retype(type);
            p.mirror();
        }
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aSinkThatIsBehindMeetsEveryTypeAtOnce(Layout layout, Destination destination) {
        start(layout, destination, "id int PRIMARY KEY, v smallint", false);
        p.mirror("INSERT t VALUES (1, 1), (2, NULL), (3, 3)");
        for (List<String> type : TYPES) {
            retype(type);
            p.source.catchUp("t");
        }
        p.mirror();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aRebuildTakesAColumnToATypeThatNoAlterReaches(Layout layout, Destination destination) {
        start(layout, destination, "id int PRIMARY KEY, v int NOT NULL", false);
        p.mirror("INSERT t VALUES (1, 1), (2, 2)");
        p.source.stop();
        p.from.execute(
                "DROP TABLE t",
                "CREATE TABLE t (id int PRIMARY KEY, v uniqueidentifier NOT NULL)",
                "INSERT t VALUES (2, NEWID()), (3, NEWID())",
                "ALTER TABLE t ENABLE CHANGE_TRACKING");
        p.source.with("snapshot.mode", "when_needed").start();
        p.mirror();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void theUsersOwnTableGetsStatementsThatWorkOnItsValues(Layout layout, Destination destination) {
        start(layout, destination, "id int PRIMARY KEY, v varchar(9)", true);
        p.mirror("INSERT t VALUES (1, '1'), (2, 'text')");
        retype(List.of("int", "id"));

        String message = Stops.after(p);

        assertThat(message).contains("The source changed v from varchar(9) to int");
        assertThat(p.rows("SELECT v FROM dbo.t")).containsExactly("1", "text");
        Stops.runAdvice(p, message);
        p.mirror();
    }

    @ParameterizedTest
    @EnumSource
    void aViewInTheWayIsNamedAndComesBack(Layout layout) {
        start(layout, Destination.POSTGRES, "id int PRIMARY KEY, v int", false);
        p.to.execute(
                "CREATE VIEW dbo.report AS SELECT v FROM dbo.t",
                "CREATE VIEW dbo.total AS SELECT sum(v) FROM dbo.report",
                "GRANT SELECT ON dbo.report TO PUBLIC");

        String message = Stops.after(p, "ALTER TABLE t ALTER COLUMN v bigint", "INSERT t VALUES (1, 3000000000)");

        assertThat(message).contains("view dbo.report", "view dbo.total");
        Stops.runAdvice(p, message);
        p.mirror();
        assertThat(p.rows("SELECT * FROM dbo.total")).containsExactly("3000000000");
        assertThat(p.rows("SELECT has_table_privilege('public', 'dbo.report', 'SELECT')"))
                .containsExactly("true");
    }

    @ParameterizedTest
    @EnumSource
    void anIndexInTheWayIsNamedAndComesBack(Layout layout) {
        start(layout, Destination.SQLSERVER, "id int PRIMARY KEY, v int, w int", false);
        p.to.execute("CREATE INDEX mine ON t (v DESC) INCLUDE (w)");

        String message = Stops.after(p, "ALTER TABLE t ALTER COLUMN v bigint", "INSERT t VALUES (1, 3000000000, 1)");

        assertThat(message).contains("index mine");
        Stops.runAdvice(p, message);
        p.mirror();
        assertThat(p.rows("SELECT name FROM sys.indexes WHERE name = 'mine'")).hasSize(1);
    }

    @Test
    void aMaskIsNotLostUnasked() {
        start(Layout.TABLE, Destination.SQLSERVER, "id int PRIMARY KEY, v int", false);
        p.to.execute("ALTER TABLE t ALTER COLUMN v ADD MASKED WITH (FUNCTION = 'default()')");

        String message = Stops.after(p, "ALTER TABLE t ALTER COLUMN v bigint", "INSERT t VALUES (1, 3000000000)");

        assertThat(message).contains("would lose the mask of v");
        Stops.runAdvice(p, message);
        p.mirror();
    }

    @Test
    void aCheckInTheWayOfARebuiltColumnIsNamed() {
        start(Layout.TABLE, Destination.SQLSERVER, "id int PRIMARY KEY, v int", false);
        p.to.execute("ALTER TABLE t ADD CONSTRAINT mine CHECK (v IS NOT NULL OR id > 0)");
        p.source.stop();
        p.from.execute(
                "DROP TABLE t",
                "CREATE TABLE t (id int PRIMARY KEY, v uniqueidentifier)",
                "INSERT t VALUES (2, NEWID())",
                "ALTER TABLE t ENABLE CHANGE_TRACKING");
        p.source.with("snapshot.mode", "when_needed").start();

        String message = Stops.after(p);

        assertThat(message).contains("constraint mine");
        Stops.runAdvice(p, message);
        p.mirror();
    }
}
