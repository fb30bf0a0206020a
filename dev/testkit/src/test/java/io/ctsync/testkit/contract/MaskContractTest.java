package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaskContractTest extends Contract {
    private static final String MASKED = " MASKED WITH (FUNCTION = 'default()')";
    private static final String VALUES = "SELECT name, pay FROM m WHERE id = 1";
    private static final String ON_DATABASE = "SELECT HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK')";
    private static final String ON_COLUMNS = "SELECT HAS_PERMS_BY_NAME('dbo.m', 'OBJECT', 'UNMASK', name, 'COLUMN')"
            + " FROM sys.columns WHERE object_id = OBJECT_ID('m') AND is_masked = 1 ORDER BY column_id";

    private Sql user;

    @BeforeEach
    void maskTwoColumns() throws SQLException {
        user = connectAsUser();
        sql.run(
                "CREATE TABLE m (id int PRIMARY KEY, name nvarchar(20)" + MASKED + ", pay int" + MASKED + " NULL)",
                "ALTER TABLE m ENABLE CHANGE_TRACKING",
                "INSERT m VALUES (1, 'Ada', 70), (2, NULL, NULL)",
                "GRANT SELECT, VIEW CHANGE TRACKING ON SCHEMA::dbo TO u");
    }

    @Test
    void valuesAreMaskedUntilUnmaskIsGranted() {
        assertThat(sql.rows(VALUES + "; " + ON_DATABASE)).containsExactly("Ada|70", "1");
        assertThat(user.rows(VALUES + "; " + ON_DATABASE)).containsExactly("xxxx|0", "0");
        assertThat(user.row("SELECT * FROM m WHERE id = 2")).isEqualTo("2|null|null");

        sql.run("GRANT UNMASK TO u");
        assertThat(user.rows(VALUES + "; " + ON_DATABASE)).containsExactly("Ada|70", "1");
        sql.run("REVOKE UNMASK FROM u");
        assertThat(user.row(VALUES)).isEqualTo("xxxx|0");
    }

    @Test
    void aMaskFollowsItsValueButConditionsSeeWhatIsStored() {
        assertThat(user.row("SELECT CAST(name AS nvarchar(max)), CAST(pay AS varchar(10)), pay + 1,"
                        + " CAST(name AS varbinary(40)) FROM m WHERE pay = 70"))
                .isEqualTo("xxxx|xxxx|0|0x30");
        assertThat(user.row("SELECT * FROM (SELECT id, name FROM m) AS d WHERE name = 'Ada'"))
                .isEqualTo("1|xxxx");
        assertThat(user.row(
                        "SELECT m.name FROM CHANGETABLE(CHANGES m, 0) AS c LEFT JOIN m ON m.id = c.id WHERE c.id = 1"))
                .isEqualTo("xxxx");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '"',
            value = {
                "char(2); 'ab'; xx",
                "decimal(5, 2); 1.5; 0.00",
                "bit; 1; false",
                "date; '2024-05-06'; 1900-01-01",
                "uniqueidentifier; NEWID(); 00000000-0000-0000-0000-000000000000"
            })
    void eachTypeHasItsOwnMask(String type, String value, String masked) {
        sql.run("CREATE TABLE typed (v " + type + MASKED + ")", "INSERT typed VALUES (" + value + ")");

        assertThat(user.row("SELECT v FROM typed")).isEqualTo(masked);
    }

    @Test
    void aComputedColumnIsMaskedThoughTheCatalogDoesNotSaySo() {
        sql.run("ALTER TABLE m ADD doubled AS pay * 2");

        assertThat(user.row("SELECT doubled FROM m WHERE id = 1")).isEqualTo("0");
        assertThat(user.row("SELECT is_masked FROM sys.columns WHERE object_id = OBJECT_ID('m') AND name = 'doubled'"))
                .isEqualTo("false");
    }

    @Test
    void aMaskCanBeAddedToATrackedTableAndDropped() {
        String state =
                "SELECT v FROM t; SELECT is_masked FROM sys.columns WHERE object_id = OBJECT_ID('t') AND name = 'v'";
        sql.run("INSERT t VALUES (1, 'plain')", "ALTER TABLE t ALTER COLUMN v ADD" + MASKED);
        assertThat(user.rows(state)).containsExactly("xxxx", "true");

        sql.run("ALTER TABLE t ALTER COLUMN v DROP MASKED");
        assertThat(user.rows(state)).containsExactly("plain", "false");
    }

    @Test
    void aColumnReportsTheDatabasesGrantOrNullOnOlderServers() {
        sql.run("GRANT UNMASK TO u");

        assertThat(user.rows(ON_COLUMNS)).containsOnly(unmasksColumns() ? "1" : "null");
    }

    @Test
    void oneColumnCanBeUnmaskedOrDenied() {
        assumeTrue(unmasksColumns());
        sql.run("GRANT UNMASK ON m (name) TO u");
        assertThat(user.rows(VALUES + "; " + ON_DATABASE + "; " + ON_COLUMNS)).containsExactly("Ada|0", "0", "1", "0");

        sql.run("REVOKE UNMASK ON m (name) FROM u");
        assertThat(user.row(VALUES)).isEqualTo("xxxx|0");

        sql.run("GRANT UNMASK TO u", "DENY UNMASK ON m (name) TO u");
        assertThat(user.rows(VALUES + "; " + ON_DATABASE + "; " + ON_COLUMNS))
                .containsExactly("xxxx|70", "1", "0", "1");
        assertThat(user.row("SELECT HAS_PERMS_BY_NAME('dbo.m', 'OBJECT', 'UNMASK')"))
                .isEqualTo("0");
    }

    /** SQL Server 2022 or later, or Azure SQL, whose version number stays at 12. */
    private boolean unmasksColumns() {
        return !sql.rows("SELECT 1 WHERE CAST(SERVERPROPERTY('ProductMajorVersion') AS int) >= 16"
                        + " OR CAST(SERVERPROPERTY('EngineEdition') AS int) IN (5, 8)")
                .isEmpty();
    }
}
