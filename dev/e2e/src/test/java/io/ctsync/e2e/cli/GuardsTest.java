package io.ctsync.e2e.cli;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Source;
import io.ctsync.e2e.harness.Tables;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an exclusion or a filter kept out of Kafka stays out, whatever it is called by then. */
class GuardsTest extends Fixture {
    private static final String USERS = "id int PRIMARY KEY, region char(1), zone char(1), ssn varchar(20)";
    private static final String ROWS = " VALUES (1, 'N', 'N', 'secret'), (2, 'S', 'N', 'secret')";

    private void start(Layout layout, String... options) {
        open(new Pipeline(Destination.POSTGRES))
                .track("t", USERS, "INSERT t" + ROWS)
                .track("other", T + ", ssn varchar(20)");
        layout(layout.name());
        for (int i = 0; i < options.length; i += 2) {
            source(options[i], options[i + 1]);
        }
        p.forget("t");
        p.source.start();
        p.sync();
        p.sync("INSERT other (id) VALUES (1)");
    }

    private String failure() {
        String message = p.source.awaitFailure().getMessage();
        assertNoSecretWasSent();
        p.source.stop();
        return message;
    }

    private void assertNoSecretWasSent() {
        assertThat(p.topics.all())
                .isNotEmpty()
                .noneMatch(record -> String.valueOf(record.value()).contains("secret"));
    }

    private void rebuild(String columns, String select) {
        p.from.execute(
                "CREATE TABLE staging (" + columns + ")",
                "INSERT staging SELECT " + select + " FROM t",
                "DROP TABLE t",
                "EXEC sp_rename 'dbo.staging', 't'",
                "ALTER TABLE t ENABLE CHANGE_TRACKING");
    }

    @ParameterizedTest
    @CsvSource({"TABLE, true, 1", "TABLE, false, 2", "PUBLICATION, true, 1", "PUBLICATION, false, 1"})
    void aRenamedTableIsNotSentUntilItsGuardsFollowIt(Layout layout, boolean running, String tasks) {
        start(layout, "column.exclude.list", "dbo.t.ssn", "row.filter.dbo.t", "region = 'N'", "tasks.max", tasks);
        if (!running) {
            p.source.stop();
        }
        p.from.execute("EXEC sp_rename 'dbo.t', 'archive'");
        if (!running) {
            // The new table leaves no guard without a match.
            p.from.execute("CREATE TABLE t (" + USERS + ")", "ALTER TABLE t ENABLE CHANGE_TRACKING");
            source("snapshot.mode", "when_needed");
            p.source.start();
        }
        assertThat(failure())
                .contains("row.filter.dbo.archive", "dbo.archive.ssn was left out under the name dbo.t.ssn");

        source("column.exclude.list", "dbo.archive.ssn");
        source("row.filter.dbo.t", "");
        source("row.filter.dbo.archive", "region = 'N'");
        assertThat(p.source.validate()).isEmpty();
        p.source.start().catchUp("archive");
        p.sink.drain();
        assertThat(p.rows("SELECT * FROM dbo.archive")).containsExactly("1|N|N");
    }

    @ParameterizedTest
    @EnumSource
    void aRenamedExcludedTableIsSentOnlyOnceItsGuardIsWaived(Layout layout) {
        start(layout, "table.exclude.list", "dbo.t");
        p.source.stop();
        p.from.execute("EXEC sp_rename 'dbo.t', 'archive'");
        // Removing the pattern, which now matches nothing, isn't yet a word about the new name.
        source("table.exclude.list", "");
        p.source.start();
        assertThat(failure()).contains("dbo.archive was excluded under the name dbo.t", "guard.waiver.list");
        assertThat(cli.run("check", "--connect", connect.url()).out())
                .contains("PROBLEM dbo.archive: The table dbo.archive was excluded");

        source("guard.waiver.list", "dbo.archive");
        p.source.start().catchUp("archive");
        p.source.stop();
        source("guard.waiver.list", "");
        p.source.start();
        p.sync("INSERT archive (id) VALUES (3)");
        p.until(() -> Tables.assertEqual(p.from, p.to, "dbo", "archive"));
    }

    @ParameterizedTest
    @CsvSource({"dbo.t.ssn, true", ".*\\.ssn, true", ".*\\.ssn, false", "dbo.t.ssn.*, false"})
    void aColumnThatWasRenamedStaysOutOfARebuiltTable(String pattern, boolean seenRenamed) {
        start(Layout.TABLE, "column.exclude.list", pattern);
        if (seenRenamed) {
            p.sync("EXEC sp_rename 'dbo.t.ssn', 'tax_id', 'COLUMN'", "UPDATE t SET zone = 'S'");
            p.source.catchUp("t");
        }
        p.source.stop();
        rebuild(
                "tax_id varchar(20), id int PRIMARY KEY, ssn_checked int",
                (seenRenamed ? "tax_id" : "ssn") + ", id, 1");
        p.source.markForCopy("t").start();
        assertThat(failure()).contains("column.exclude.list");
        // Without the pattern, nothing says yet what became of the column.
        source("column.exclude.list", "");
        source("table.include.list", "dbo.t");
        p.source.start();
        assertThat(failure()).contains("column.exclude.list");

        source("column.exclude.list", "dbo.t.tax_id");
        p.source.start().catchUp("t");
        assertNoSecretWasSent();
    }

    @Test
    void aGuardThatMatchesNothingHoldsBackNewTablesAlsoAfterTheOffsetsAreReset() {
        start(Layout.TABLE, "column.exclude.list", "dbo.t.ssn");
        p.source.close();
        p.from.execute("EXEC sp_rename 'dbo.t', 'archive'");
        try (Source fresh = new Source(p.from, p.topics)
                .with("column.exclude.list", "dbo.t.ssn")
                .unvalidated()
                .start()) {
            assertThat(fresh.awaitFailure()).hasMessageContaining("'dbo.t.ssn' matches no column");
        }
        assertNoSecretWasSent();
    }

    @Test
    void aColumnThatWasRenamedBeforeThereWasAMemoryStaysOutWithoutItsPattern() {
        start(Layout.TABLE, "column.exclude.list", "dbo.t.ssn");
        p.sync("EXEC sp_rename 'dbo.t.ssn', 'tax_id', 'COLUMN'", "UPDATE t SET zone = 'S'");
        p.source.catchUp("t");
        try (Source upgraded = new Source(p.from, p.topics)) {
            p.source.sentOffsets().forEach((partition, offset) -> {
                if (partition.containsKey("table")) {
                    upgraded.storeOffset(partition, offset);
                }
            });
            p.source.close();
            assertThat(upgraded.start().awaitFailure()).hasMessageContaining("dbo.t.tax_id was left out");
        }
        assertNoSecretWasSent();
    }

    @ParameterizedTest
    @ValueSource(strings = {"rolled back", "never seen", "filter"})
    void nothingMoreIsSentWhileAGuardMatchesNothing(String history) {
        start(Layout.TABLE, "column.exclude.list", "dbo.t.ssn", "row.filter.dbo.t", "region = 'N'");
        p.source.stop();
        switch (history) {
            case "rolled back" -> source("column.exclude.list", "dbo.t.tax_id");
            case "never seen" -> {
                source("column.exclude.list", "dbo.t.ssn, dbo.t.card");
                p.from.execute("ALTER TABLE t ADD card_no varchar(20)", "UPDATE t SET card_no = 'secret'");
            }
            default -> {
                source("row.filter.dbo.t", "");
                source("row.filter.dbo.people", "region = 'N'");
            }
        }
        p.source.unvalidated().start();

        assertThat(failure()).contains("Nothing new of dbo.t is sent while a guard matches nothing");
        assertThat(p.topics.transcript("t")).noneMatch(change -> change.contains("region=S"));
    }

    @Test
    void aNewComputedColumnBesideAnExcludedOneIsHeldBack() {
        start(Layout.TABLE, "column.exclude.list", "dbo.t.ssn");
        p.from.execute("ALTER TABLE t ADD shown AS ssn");
        assertThat(failure()).contains("dbo.t.shown may be computed from an excluded one");
        assertThat(cli.run("check").out()).contains("WARNING dbo.t: The computed column shown is sent");

        source("column.exclude.list", "dbo.t.ssn, dbo.t.shown");
        p.source.start();
        p.sync("UPDATE t SET zone = 'S'");
        p.source.catchUp("t");
        assertNoSecretWasSent();
    }

    @Test
    void theGuardsOfATableThatIsNotSentMayStay() {
        start(
                Layout.TABLE,
                "column.exclude.list",
                "dbo.t.ssn",
                "row.filter.dbo.t",
                "region = 'N'",
                "table.include.list",
                "dbo.other");

        assertThat(p.source.validate()).isEmpty();
    }

    @Test
    void aNamesakeInAnotherSchemaIsHeldBack() {
        start(Layout.TABLE, "row.filter.dbo.t", "region = 'X'");
        p.from.execute(
                "CREATE SCHEMA next",
                "CREATE TABLE next.t (" + USERS + ")",
                "INSERT next.t SELECT * FROM t",
                "ALTER TABLE next.t ENABLE CHANGE_TRACKING");
        assertThat(failure()).contains("next.t looks like a copy of dbo.t");
    }

    @Test
    void aTableThatIsBuiltBesideAGuardedOneIsHeldBack() {
        start(Layout.TABLE, "column.exclude.list", "dbo.t.ssn");
        p.track("t_notes", T + ", ssn varchar(20)").source.catchUp("t_notes");
        p.from.execute(
                "CREATE TABLE t_new (" + USERS + ")",
                "INSERT t_new SELECT * FROM t",
                "ALTER TABLE t_new ENABLE CHANGE_TRACKING");
        assertThat(failure()).contains("dbo.t_new looks like a copy of dbo.t");

        source("column.exclude.list", "dbo.t.ssn, dbo.t_new.ssn");
        p.source.start().catchUp("t_new");
        assertNoSecretWasSent();
    }

    @Test
    void aFilterWhoseColumnWasSwappedStopsTheTable() {
        start(Layout.TABLE, "row.filter.dbo.t", "region = 'N'", "column.exclude.list", "dbo.t.ssn");
        p.source.stop();
        p.from.execute(
                "EXEC sp_rename 'dbo.t.region', 'area', 'COLUMN'",
                "EXEC sp_rename 'dbo.t.zone', 'region', 'COLUMN'",
                "UPDATE t SET ssn = NULL");
        p.source.start();
        assertThat(failure()).contains("names region, which is another column now");

        source("row.filter.dbo.t", "area = 'N'");
        p.source.start().catchUp("t");
        assertThat(p.topics.transcript("t")).noneMatch(change -> change.contains("=S"));
    }

    @Test
    void droppingAGuardWhoseNameStillHoldsLiftsIt() {
        start(Layout.TABLE, "column.exclude.list", "dbo.t.ssn", "row.filter.dbo.t", "region = 'N'");
        p.source.stop();
        source("column.exclude.list", "");
        source("row.filter.dbo.t", "");
        p.source.start();

        p.until(() -> assertThat(p.rows("SELECT id, ssn FROM dbo.t")).containsExactly("1|secret", "2|secret"));
    }

    @Test
    void theConnectorValidationAndTheCommandLineAgreeOnARenamedColumn() {
        start(Layout.TABLE, "column.exclude.list", "dbo.t.ssn");
        p.sync("EXEC sp_rename 'dbo.t.ssn', 'tax_id', 'COLUMN'", "UPDATE t SET zone = 'S'");
        p.source.catchUp("t");
        p.sink.drain();
        assertThat(cli.run("verify", "t", "--connect", connect.url()).out()).contains("dbo.t: equal");
        assertThat(cli.run("verify", "t").out()).contains("undecided", "An exclusion matches nothing");
        assertThat(p.source.validate().get("column.exclude.list"))
                .singleElement()
                .asString()
                .contains("write the new name");
        cli.source.put("connection.url", newUser(p.from));
        p.from.execute("GRANT VIEW CHANGE TRACKING ON SCHEMA::dbo TO u_" + p.from.name());
        assertThat(cli.run("check").out()).contains("write the new name").doesNotContain("GRANT SELECT");
        assertThat(cli.run("check", "--connect", connect.url()).out())
                .contains("GRANT SELECT ON [dbo].[t] ([id], [region], [zone])");

        p.source.stop();
        source("column.exclude.list", "dbo.other.ssn");
        p.source.start();
        assertThat(failure()).contains("dbo.t.tax_id was left out under the name dbo.t.ssn");

        source("column.exclude.list", "dbo.t.tax_id");
        source("connection.url", p.from.url());
        assertThat(p.source.validate()).isEmpty();
        p.source.start().catchUp("t");
        p.sync();
        assertThat(cli.run("check").exit()).isZero();
        assertThat(cli.run("verify", "t").exit()).isZero();
        assertNoSecretWasSent();
    }

    @ParameterizedTest
    @MethodSource("io.ctsync.e2e.harness.Layout#everywhere")
    void valuesThatStayBehindAreReportedUntilTheyAreCleared(Layout layout, Destination destination) {
        open(new Pipeline(destination))
                .track(
                        "t",
                        "id int PRIMARY KEY, Email nvarchar(50) NOT NULL",
                        "INSERT t VALUES (1, N'a' + NCHAR(0)), (2, 'b')");
        layout(layout.name());
        p.source.start();
        p.sync();
        p.source.stop();
        source("column.exclude.list", "dbo.t.email");
        p.source.start();
        p.sync("INSERT t VALUES (3, 'c')");

        String statement =
                cli.run("check", "--json").json().findValue("fix").path(0).asText();
        assertThat(statement)
                .startsWith("UPDATE")
                .contains(destination.pick("[Email] = NULL", "\"Email_exact\" = NULL"));
        List<String[]> commands =
                List.of(new String[] {"check"}, new String[] {"status", "--connect", connect.url()}, new String[] {
                    "verify", "--repair", "--connect", connect.url()
                });
        for (String[] command : commands) {
            Cli.Result result = cli.run(command);
            assertThat(result.out()).contains("The column Email of dbo.t", statement);
            assertThat(result.exit()).isEqualTo(1);
        }
        assertThat(connect.requests).isEmpty();

        p.to.execute(statement);
        commands.forEach(command -> assertThat(cli.run(command).exit()).isZero());
    }

    @Test
    void checkShowsTheOptionsThatAreIgnored() {
        open(new Pipeline(Destination.POSTGRES)).track("t", T);
        source("database.encrypt", "true");
        sink("auto.creat", "false");
        sink("value.converter", "io.confluent.connect.avro.AvroConverter");

        Cli.Result result = cli.run("check");
        assertThat(result.out())
                .contains(
                        "WARNING database.encrypt: 'database.encrypt' isn't an option",
                        "Did you mean 'auto.create'?",
                        "WARNING value.converter: Before 4.0");
        assertThat(result.exit()).isZero();
    }
}
