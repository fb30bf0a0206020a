package io.ctsync.e2e.cli;

import static io.ctsync.e2e.harness.Pipeline.T;
import static io.ctsync.e2e.harness.Pipeline.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Tables;
import java.time.OffsetDateTime;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No value changes on its way unless the user has chosen that. */
class ExactValuesTest extends Fixture {
    private static final String EVERYWHERE = "io.ctsync.e2e.harness.Layout#everywhere";
    private static final String AWKWARD = "id int PRIMARY KEY, at datetimeoffset(7), v nvarchar(50)";
    private static final String INSERT =
            "INSERT t VALUES (2, '2024-02-29T10:00:00.1234567+05:45', N'a\\' + NCHAR(0) + NCHAR(55357))";
    private static final String COLUMNS = "SELECT column_name FROM information_schema.columns WHERE table_name = 't'";

    private void start(Layout layout, Destination destination, String columns, String... rows) {
        open(new Pipeline(destination)).track("t", columns, rows);
        layout(layout.name());
        p.source.start();
    }

    private Cli.Result verify() {
        return cli.run("verify", "--settle", "0");
    }

    @ParameterizedTest
    @EnumSource
    void whatPostgresCannotHoldGoesIntoAColumnThatIsAddedWhenFirstNeeded(Layout layout) {
        start(layout, Destination.POSTGRES, AWKWARD, "INSERT t VALUES (1, '2024-02-29T10:00:00.123456Z', 'plain')");
        p.sync();
        assertThat(p.rows(COLUMNS)).containsExactly("at", "id", "v");

        p.sync(INSERT);
        assertThat(p.rows("SELECT id, at, at_exact, v, v_exact FROM dbo.t"))
                .containsExactly(
                        "1|2024-02-29T10:00:00.123456Z|null|plain|null",
                        "2|2024-02-29T04:15:00.123456Z|2024-02-29T10:00:00.1234567+05:45|a\\\uFFFD\uFFFD|\"a\\\\\\u0000\\ud83d\"");
        assertThat(verify().exit()).isZero();

        p.sync("UPDATE t SET at = '2024-03-01T00:00:00Z', v = NULL");
        assertThat(p.rows("SELECT DISTINCT at_exact, v_exact FROM dbo.t")).containsExactly("null|null");
        assertThat(verify().exit()).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "at_exact = NULL",
                "at_exact = '2024-02-29T10:00:00.1234568+05:45'",
                "at = at + interval '1 second'",
                "v_exact = 'no JSON'",
                "v = 'other'"
            })
    void bothVerificationsCompareTheExactValues(String damage) {
        start(Layout.PUBLICATION, Destination.POSTGRES, AWKWARD, INSERT);
        p.source.stop();
        p.source.with("verification.interval.ms", 1).start();
        p.until(() -> assertThat(p.rows("SELECT status FROM ctsync.ctsync_log"))
                .contains("OK")
                .doesNotContain("MISMATCH"));

        p.to.execute("UPDATE dbo.t SET " + damage);
        assertThat(verify().out()).contains("1 differing: (id=2)");
        p.until(() -> assertThat(p.rows("SELECT status FROM ctsync.ctsync_log")).contains("MISMATCH"));
    }

    @Test
    void aWindowThatWasStagedBeforeTheColumnCameIsStagedAgain() {
        start(Layout.PUBLICATION, Destination.POSTGRES, AWKWARD);
        sink("window.buffer.bytes", "5000");
        p.sync();
        p.sync("BEGIN TRANSACTION; INSERT t (id) SELECT -n FROM " + numbers(1000) + "; " + INSERT + "; COMMIT");

        assertThat(verify().out()).contains("dbo.t: equal, 1,001 rows" + System.lineSeparator());
    }

    @Test
    void withoutAutoEvolveItStopsWithTheStatement() {
        start(Layout.TABLE, Destination.POSTGRES, T);
        sink("auto.evolve", "false");
        p.sync();
        String statement = "ALTER TABLE \"dbo\".\"t\" ADD COLUMN \"v_exact\" text NULL;";

        assertThatThrownBy(() -> p.sync("INSERT t VALUES (1, NCHAR(0))")).hasMessageContaining(statement);
        p.to.execute(statement);
        p.sync();
        assertThat(p.rows("SELECT v_exact FROM dbo.t")).containsExactly("\"\\u0000\"");

        String renames = "ALTER TABLE dbo.t RENAME v TO w; ALTER TABLE dbo.t RENAME v_exact TO w_exact";
        assertThatThrownBy(() -> p.sync("EXEC sp_rename 'dbo.t.v', 'w', 'COLUMN'", "UPDATE t SET w = 'plain'"))
                .hasMessageContaining("TO \"w_exact\"");
        p.to.execute(renames);
        p.sync();
        assertThat(p.rows("SELECT w, w_exact FROM dbo.t")).containsExactly("plain|null");
    }

    @Test
    void theColumnFollowsRenamesAndTakesNoNameThatIsSomeoneElses() {
        start(Layout.TABLE, Destination.POSTGRES, T, "INSERT t VALUES (1, 'plain')");
        p.sync();
        p.to.execute("ALTER TABLE dbo.t ADD v_exact text", "UPDATE dbo.t SET v_exact = 'mine'");
        p.sync("UPDATE t SET v = NCHAR(0)");
        assertThat(p.rows("SELECT v_exact, v_exact_2 FROM dbo.t")).containsExactly("mine|\"\\u0000\"");

        p.sync("EXEC sp_rename 'dbo.t.v', 'w', 'COLUMN'", "INSERT t VALUES (2, 'plain')");
        assertThat(p.rows(COLUMNS)).containsExactly("id", "v_exact", "w", "w_exact");
        p.sync("ALTER TABLE t ADD w_exact int", "UPDATE t SET w_exact = 5 WHERE id = 2");
        assertThat(p.rows("SELECT id, w_exact, w_exact_2 FROM dbo.t"))
                .containsExactly("1|null|\"\\u0000\"", "2|5|null");
        assertThat(verify().exit()).isZero();
    }

    @Test
    void roundingIsAChoice() {
        start(Layout.TABLE, Destination.POSTGRES, AWKWARD, INSERT);
        sink("postgres.inexact.handling.mode", "warn");
        p.sync();
        assertThat(p.rows(COLUMNS)).containsExactly("at", "id", "v");
        assertThat(verify().exit()).isZero();

        sink("postgres.inexact.handling.mode", "exact");
        assertThat(verify().out()).contains("1 differing");
        p.sink.close();
        p.source.markForCopy("t").start();
        p.sync();
        assertThat(verify().exit()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void halfASurrogatePairReachesSqlServerExactlyAndKeepsKeysApart(Layout layout) {
        open(new Pipeline(Destination.SQLSERVER))
                .track(
                        "t",
                        "id nvarchar(9) COLLATE Latin1_General_100_BIN2 PRIMARY KEY, v nvarchar(max), x sql_variant",
                        "INSERT t SELECT N'a' + NCHAR(55356 + n), NCHAR(56320) + N'b' + NCHAR(55357), N'c' + NCHAR(55357) FROM "
                                + numbers(5));
        layout(layout.name());
        source("incremental.snapshot.chunk.size", "2");
        p.source.start().catchUp("t");
        p.from.execute("DELETE t WHERE id = N'a' + NCHAR(55358)");
        p.source.catchUp("t");
        if (layout == Layout.TABLE) {
            // Only the tombstone is left of that row, and one record of each other.
            p.sink.put(p.sink.fetch(p.topics.partitions(), 1));
            p.topics.compact();
        }
        p.sync();

        String bytes =
                "SELECT CAST(id AS varbinary(20)), CAST(v AS varbinary(20)), CAST(CAST(x AS nvarchar(9)) AS varbinary(20)) FROM t";
        assertThat(p.rows(bytes))
                .hasSize(4)
                .contains("61003dd8|00dc62003dd8|63003dd8")
                .isEqualTo(Tables.rows(p.from, bytes));
        assertThat(verify().exit()).isZero();
        p.to.execute("UPDATE t SET v = NCHAR(65533) + N'b' + NCHAR(65533)");
        assertThat(verify().out()).contains("4 differing");
    }

    @ParameterizedTest
    @CsvSource({"TABLE, exact", "TABLE, warn", "PUBLICATION, exact"})
    void suchAKeyStopsATableOnPostgresUntilItIsCorrected(Layout layout, String mode) {
        start(
                layout,
                Destination.POSTGRES,
                "id nvarchar(9) COLLATE Latin1_General_100_BIN2 PRIMARY KEY",
                "INSERT t VALUES (NCHAR(55357)), (NCHAR(55358))");
        sink("postgres.inexact.handling.mode", mode);

        assertThatThrownBy(p::sync)
                .hasMessageContainingAll(
                        "(id=\\ud83", "PostgreSQL can't hold half a surrogate pair", "ends of its topics");
        assertThat(p.rows("SELECT id FROM dbo.t")).isEmpty();

        p.from.execute("UPDATE t SET id = CASE WHEN id = NCHAR(55357) THEN 'a' ELSE 'b' END");
        p.source.markForCopy("t");
        p.sink.alterOffsets(
                p.topics.partitions().stream().collect(Collectors.toMap(partition -> partition, p.topics::end)));
        p.source.start();
        p.mirror();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aTimeWithoutAZoneGoesIntoAZonedColumnOnceTheZoneIsNamed(Layout layout, Destination destination) {
        start(
                layout,
                destination,
                "id int PRIMARY KEY, at datetime2(7)",
                "INSERT t VALUES (1, '2024-07-01T12:00:00'), (2, '2024-11-03T01:30:00.0000001'), (3, '1800-01-01T00:00:00')");
        p.prepare("t", "id int PRIMARY KEY, at datetimeoffset", "id int PRIMARY KEY, at timestamptz");
        assertThat(cli.run("check").out()).contains("PROBLEM", "source.time.zone");
        assertThatThrownBy(p::sync).hasMessageContainingAll("has no time zone", "source.time.zone");
        assertThat(p.sink.with("source.time.zone", "Eastern Standard Time").validate())
                .containsOnlyKeys("source.time.zone");

        sink("source.time.zone", "America/New_York");
        p.sync();
        assertThat(((OffsetDateTime) p.to.query("SELECT at FROM dbo.t WHERE id = 1")
                                .get(0)
                                .get(0))
                        .toInstant())
                .hasToString("2024-07-01T16:00:00Z");
        assertThat(verify().exit()).isZero();
        assertThatThrownBy(() -> p.sync("INSERT t VALUES (4, '2024-03-10T02:30:00')"))
                .hasMessageContainingAll("(id=4)", "skipped that time");

        sink("source.time.zone", "-05:00");
        p.source.markForCopy("t").start();
        p.sync();
        assertThat(verify().exit()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aColumnThatGainsAZoneAtTheSourceNeedsNoOption(Destination destination) {
        start(
                Layout.TABLE,
                destination,
                "id int PRIMARY KEY, at datetime2(3)",
                "INSERT t VALUES (1, '2024-07-01T12:00:00')");
        p.source.catchUp("t");

        p.sync("ALTER TABLE t ALTER COLUMN at datetimeoffset(3)", "INSERT t VALUES (2, '2024-07-01T12:00:00+02:00')");
        assertThat(verify().exit()).isZero();
    }
}
