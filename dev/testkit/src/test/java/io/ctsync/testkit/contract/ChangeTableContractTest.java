package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ChangeTableContractTest extends Contract {
    @Test
    void reportsOneNetChangePerKeyRelativeToTheVersion() {
        sql.run("INSERT t VALUES (1, 'a'), (2, 'a'), (3, 'a')");
        long since = sql.version();
        sql.run("UPDATE t SET v = 'b' WHERE id = 1", "DELETE t WHERE id = 2", "INSERT t VALUES (2, 'again')");
        sql.run("INSERT t VALUES (4, 'a'), (5, 'a')", "UPDATE t SET v = 'b' WHERE id = 4", "DELETE t WHERE id = 5");

        assertThat(changes(sql, since)).containsExactly("U|1", "U|2", "I|4", "D|5");
        assertThat(changes(sql, 0)).containsExactly("I|1", "I|2", "I|3", "I|4", "D|5");
    }

    @Test
    void aKeyUpdateIsADeleteAndAnInsertAndOverlappingKeysNetToUpdates() {
        sql.run("INSERT t VALUES (1, 'a'), (2, 'b')");
        long since = sql.version();
        sql.run("UPDATE t SET id = id + 1");

        assertThat(changes(sql, since)).containsExactly("D|1", "U|2", "I|3");
    }

    @Test
    void theJoinGivesCurrentValuesAndNoneForADelete() {
        sql.run("INSERT t VALUES (1, 'a'), (2, 'a')", "UPDATE t SET v = 'b'", "DELETE t WHERE id = 2");

        assertThat(sql.rows("""
                SELECT c.id, c.SYS_CHANGE_VERSION, c.SYS_CHANGE_CREATION_VERSION, t.v
                FROM CHANGETABLE(CHANGES t, NULL) AS c LEFT JOIN t ON t.id = c.id ORDER BY c.SYS_CHANGE_VERSION
                """)).containsExactly("1|2|1|b", "2|3|1|null");
    }

    @Test
    void aFutureVersionIsNoError() {
        sql.run("INSERT t VALUES (1, 'a')");

        assertThat(changes(sql, 1000)).isEmpty();
    }

    @Test
    void theVersionMustBeALiteralOrAVariableAndTheResultNeedsAnAlias() {
        assertThat(sql.error("SELECT * FROM CHANGETABLE(CHANGES t, 1 + 1) AS c"))
                .isEqualTo(102);
        assertThat(sql.error("SELECT * FROM CHANGETABLE(CHANGES t, 0)")).isEqualTo(22104);
    }

    @Test
    void anUntrackedTableFailsTheWholeBatchBeforeItRuns() {
        sql.run("CREATE TABLE untracked (id int PRIMARY KEY)");

        assertThat(sql.error("INSERT t VALUES (1, 'a'); SELECT * FROM CHANGETABLE(CHANGES untracked, 0) AS c"))
                .isEqualTo(22105);
        assertThat(sql.rows("SELECT id FROM t")).isEmpty();
    }

    @Test
    void aTransactionAndItsCascadesHaveOneVersionAcrossTables() {
        sql.run(
                "CREATE TABLE child (id int PRIMARY KEY, parent int REFERENCES t ON DELETE CASCADE)",
                "ALTER TABLE child ENABLE CHANGE_TRACKING");
        sql.run("BEGIN TRAN; INSERT t VALUES (1, 'a'); INSERT child VALUES (7, 1); COMMIT", "DELETE t");

        assertThat(sql.rows("""
                SELECT SYS_CHANGE_CREATION_VERSION, SYS_CHANGE_VERSION, SYS_CHANGE_OPERATION FROM CHANGETABLE(CHANGES t, 0) AS a
                UNION ALL
                SELECT SYS_CHANGE_CREATION_VERSION, SYS_CHANGE_VERSION, SYS_CHANGE_OPERATION FROM CHANGETABLE(CHANGES child, 0) AS b
                """)).containsExactly("1|2|D", "1|2|D");
    }

    @Test
    void keysThatTheCollationFindsEqualAreOneKey() {
        sql.run(
                "CREATE TABLE named (k varchar(5) PRIMARY KEY)",
                "ALTER TABLE named ENABLE CHANGE_TRACKING",
                "INSERT named VALUES ('ab')");
        long since = sql.version();
        sql.run("DELETE named", "INSERT named VALUES ('AB ')");

        assertThat(sql.rows(
                        "SELECT c.SYS_CHANGE_OPERATION, n.k FROM CHANGETABLE(CHANGES named, ?) AS c JOIN named AS n ON n.k = c.k",
                        since))
                .containsExactly("U|AB ");
    }

    @Test
    void theMaskListsTheColumnsSetAndTheContextIsTheLastWriters() {
        sql.run(
                "CREATE TABLE wide (id int PRIMARY KEY, a int, b int)",
                "ALTER TABLE wide ENABLE CHANGE_TRACKING WITH (TRACK_COLUMNS_UPDATED = ON)",
                "INSERT wide VALUES (1, 0, 0)",
                "WITH CHANGE_TRACKING_CONTEXT (0x2A) UPDATE wide SET b = 1");

        assertThat(sql.row("""
                SELECT SYS_CHANGE_COLUMNS, SYS_CHANGE_CONTEXT, CAST(CHANGE_TRACKING_IS_COLUMN_IN_MASK(2, SYS_CHANGE_COLUMNS) AS int)
                FROM CHANGETABLE(CHANGES wide, 1) AS c
                """)).isEqualTo("0x0000000003000000|0x2A|0");
    }

    @Test
    void theVersionFormGivesARowsLatestVersionAndNothingForAnAbsentKey() {
        sql.run("INSERT t VALUES (1, 'a'), (2, 'a')", "UPDATE t SET v = 'b' WHERE id = 2");

        assertThat(
                        sql.rows(
                                "SELECT t.id, c.SYS_CHANGE_VERSION FROM t CROSS APPLY CHANGETABLE(VERSION t, (id), (t.id)) AS c ORDER BY t.id"))
                .containsExactly("1|1", "2|2");
        assertThat(sql.rows("SELECT * FROM CHANGETABLE(VERSION t, (id), (9)) AS c"))
                .isEmpty();
    }

    @Test
    void trackingNeedsAPrimaryKeyAndKeepsIt() {
        sql.run("CREATE TABLE heap (id int)", "CREATE TABLE stamped (id rowversion PRIMARY KEY, v int)");

        assertThat(sql.error("ALTER TABLE heap ENABLE CHANGE_TRACKING")).isEqualTo(4997);
        assertThat(sql.error("ALTER TABLE stamped ENABLE CHANGE_TRACKING")).isEqualTo(4999);
        assertThat(sql.error("ALTER TABLE t DROP CONSTRAINT pk_t")).isEqualTo(3735);
    }
}
