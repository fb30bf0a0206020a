package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RowSecurityContractTest extends Contract {
    private static final String KEYS = "SELECT id FROM t ORDER BY id";
    private static final String STORED =
            "SELECT SUM(rows) FROM sys.partitions WHERE object_id = OBJECT_ID('t') AND index_id IN (0, 1)";
    private static final String UNLOCKED = "SELECT COUNT_BIG(id) FROM t WITH (NOLOCK)";

    private Sql user;

    @BeforeEach
    void filterTheTable() throws SQLException {
        user = connectAsUser();
        sql.run(
                "GRANT SELECT, VIEW CHANGE TRACKING ON t TO u",
                "INSERT t VALUES (1, 'N'), (2, 'S'), (3, NULL)",
                "CREATE FUNCTION dbo.north(@region nvarchar(50)) RETURNS TABLE WITH SCHEMABINDING AS"
                        + " RETURN SELECT 1 AS ok WHERE @region = 'N' OR USER_NAME() = 'auditor'",
                "CREATE SECURITY POLICY dbo.regions ADD FILTER PREDICATE dbo.north(v) ON dbo.t WITH (STATE = ON)");
    }

    @Test
    void aFilterHidesRowsFromEveryReadAndWriteEvenTheOwners() {
        assertThat(user.rows(KEYS)).containsExactly("1");
        assertThat(sql.rows(KEYS)).containsExactly("1");
        assertThat(user.rows("SELECT TOP (5) id FROM t WHERE id = 1 OR id > 1 ORDER BY id"))
                .containsExactly("1");
        assertThat(user.row(UNLOCKED)).isEqualTo("1");
        assertThat(sql.row("DELETE t; SELECT @@ROWCOUNT")).isEqualTo("1");
    }

    @Test
    void thePredicateCanExemptAUser() {
        sql.run(
                "DROP SECURITY POLICY dbo.regions",
                "CREATE FUNCTION dbo.south(@region nvarchar(50)) RETURNS TABLE WITH SCHEMABINDING AS"
                        + " RETURN (SELECT 1 AS ok WHERE @region = 'S' OR USER_NAME() = 'u')",
                "CREATE SECURITY POLICY dbo.exempting ADD FILTER PREDICATE dbo.south(v) ON dbo.t");

        assertThat(user.rows(KEYS)).containsExactly("1", "2", "3");
        assertThat(sql.rows(KEYS)).containsExactly("2");
    }

    @Test
    void changesAndRowCountsAreNotFiltered() {
        assertThat(user.rows("SELECT c.SYS_CHANGE_OPERATION, c.id, t.id FROM CHANGETABLE(CHANGES t, 0) AS c"
                        + " LEFT JOIN t ON t.id = c.id ORDER BY c.id"))
                .containsExactly("I|1|1", "I|2|null", "I|3|null");
        assertThat(user.row(STORED)).isEqualTo("3");
    }

    @Test
    void theCatalogShowsAPolicyOnlyWithViewDefinitionOnIt() {
        String policies = "SELECT p.name, p.is_enabled, f.predicate_type FROM sys.security_policies AS p"
                + " JOIN sys.security_predicates AS f ON f.object_id = p.object_id"
                + " WHERE f.target_object_id = OBJECT_ID('t')";
        assertThat(sql.row(policies)).isEqualTo("regions|true|0");
        assertThat(user.rows("SELECT 1 FROM sys.security_policies")).isEmpty();
        assertThat(user.rows("SELECT 1 FROM sys.security_predicates")).isEmpty();

        sql.run("GRANT VIEW DEFINITION TO u", "ALTER SECURITY POLICY dbo.regions WITH (STATE = OFF)");
        assertThat(user.row(policies)).isEqualTo("regions|false|0");
    }

    @Test
    void aPolicyThatIsOffOrDroppedHidesNothing() {
        sql.run("ALTER SECURITY POLICY dbo.regions WITH (STATE = OFF)");
        assertThat(user.rows(KEYS)).hasSize(3);
        sql.run("ALTER SECURITY POLICY dbo.regions WITH (STATE = ON)");
        assertThat(user.rows(KEYS)).hasSize(1);
        assertThat(sql.error("DROP FUNCTION dbo.north")).isEqualTo(3729);
        assertThat(sql.error("DROP TABLE t")).isEqualTo(3729);
        assertThat(sql.error("ALTER TABLE t DROP COLUMN v")).isEqualTo(5074);

        sql.run("DROP SECURITY POLICY dbo.regions", "DROP FUNCTION dbo.north");
        assertThat(user.rows(KEYS)).hasSize(3);
    }

    @Test
    void rowCountsAndUnlockedReadsSeePastASnapshotToUncommittedRows() {
        sql.run("DROP SECURITY POLICY dbo.regions");
        user.run("SET TRANSACTION ISOLATION LEVEL SNAPSHOT; BEGIN TRAN", KEYS);
        sql.run("INSERT t VALUES (4, 'N')", "BEGIN TRAN; INSERT t VALUES (5, 'N'), (6, 'N')");
        assertThat(user.rows(STORED + "; " + UNLOCKED)).containsExactly("6", "6");

        sql.run("DELETE t WHERE id = 1");
        assertThat(user.rows(STORED + "; " + UNLOCKED)).containsExactly("5", "5");
        assertThat(user.rows(KEYS)).containsExactly("1", "2", "3");

        sql.run("ROLLBACK");
        assertThat(user.rows(STORED + "; " + UNLOCKED)).containsExactly("4", "4");
    }
}
