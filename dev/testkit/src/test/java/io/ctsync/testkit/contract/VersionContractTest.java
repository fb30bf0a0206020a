package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class VersionContractTest extends Contract {
    private static final String BEGIN_VERSION =
            "SELECT begin_version FROM sys.change_tracking_tables WHERE object_id = OBJECT_ID('t')";

    @Test
    void versionsAreDrawnAtCommit() {
        Sql slow = connect();
        slow.run("BEGIN TRAN; INSERT t VALUES (1, 'early')");
        sql.run("INSERT t VALUES (2, 'late')");
        long checkpoint = sql.version();
        slow.run("COMMIT");

        assertThat(changes(sql, checkpoint)).containsExactly("I|1");
    }

    @Test
    void onlyCommittedChangesOfTrackedRowsDrawAVersion() {
        sql.run("CREATE TABLE untracked (id int)", "INSERT untracked VALUES (1)", "UPDATE t SET v = 'none'");
        sql.run("BEGIN TRAN; INSERT t VALUES (1, 'a'); ROLLBACK", "ALTER TABLE t ADD extra int");

        assertThat(sql.version()).isZero();
    }

    @Test
    void versionsAreNullWhereTrackingIsOffAndSurviveOffAndOn() {
        sql.run("INSERT t VALUES (1, 'a')", "ALTER TABLE t DISABLE CHANGE_TRACKING");
        assertThat(sql.row(MIN_VALID)).isEqualTo("null");
        assertThat(sql.row("SELECT CHANGE_TRACKING_MIN_VALID_VERSION(12345)")).isEqualTo("null");

        sql.run("ALTER DATABASE CURRENT SET CHANGE_TRACKING = OFF");
        assertThat(sql.row("SELECT CHANGE_TRACKING_CURRENT_VERSION()")).isEqualTo("null");

        sql.run("ALTER DATABASE CURRENT SET CHANGE_TRACKING = ON", "ALTER TABLE t ENABLE CHANGE_TRACKING");
        assertThat(sql.version()).isEqualTo(1);
        assertThat(sql.row(MIN_VALID)).isEqualTo("1");
    }

    @Test
    void truncateReportsNothingAndShowsOnlyInTheBeginVersion() {
        sql.run("INSERT t VALUES (1, 'a')");
        assertThat(sql.row(BEGIN_VERSION)).isEqualTo("0");
        sql.run("TRUNCATE TABLE t");

        assertThat(changes(sql, 0)).isEmpty();
        assertThat(sql.version()).isEqualTo(1);
        assertThat(sql.row(MIN_VALID)).isEqualTo("1");
        assertThat(sql.row(BEGIN_VERSION)).isEqualTo("1");
    }

    @Test
    void aRebuiltTablePassesValidationButHasANewObjectId() {
        sql.run("INSERT t VALUES (1, 'a')");
        String objectId = sql.row("SELECT OBJECT_ID('t')");
        sql.run("DROP TABLE t", "CREATE TABLE t (id int PRIMARY KEY)", "ALTER TABLE t ENABLE CHANGE_TRACKING");

        assertThat(sql.row(MIN_VALID)).isEqualTo("1");
        assertThat(sql.row("SELECT OBJECT_ID('t')")).isNotEqualTo(objectId);
    }

    @Test
    void theCommitTableGivesEachVersionsTimeInUtc() {
        sql.run("INSERT t VALUES (1, 'a')");

        assertThat(sql.row("""
                SELECT ABS(DATEDIFF(second, m.commit_time, SYSUTCDATETIME())) / 600
                FROM CHANGETABLE(CHANGES t, 0) AS c JOIN sys.dm_tran_commit_table AS m ON m.commit_ts = c.SYS_CHANGE_VERSION
                """)).isEqualTo("0");
    }

    @Test
    void theCatalogShowsTheDatabasesSettingsAndIdentity() {
        assertThat(sql.row("""
                SELECT d.snapshot_isolation_state, c.retention_period, c.retention_period_units, c.is_auto_cleanup_on,
                    DATALENGTH(r.recovery_fork_guid), DATABASEPROPERTYEX(DB_NAME(), 'Updateability')
                FROM sys.databases AS d
                JOIN sys.change_tracking_databases AS c ON c.database_id = d.database_id
                JOIN sys.database_recovery_status AS r ON r.database_id = d.database_id
                WHERE d.database_id = DB_ID()
                """)).isEqualTo("1|2|3|1|16|READ_WRITE");
    }
}
