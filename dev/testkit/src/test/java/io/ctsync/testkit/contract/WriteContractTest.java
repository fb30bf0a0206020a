package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopyOptions;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WriteContractTest extends Contract {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            INSERT w (id, n) VALUES (1, 1)                 | 2627
            INSERT w (id, n, code) VALUES (2, 1, 'A ')     | 2601
            INSERT w (id, n, parent) VALUES (2, 1, 9)      | 547
            INSERT w (id, n) VALUES (2, 100)               | 547
            INSERT w (id, n) VALUES (2, NULL)              | 515
            INSERT w (id, n, serial) VALUES (2, 1, 5)      | 544
            UPDATE w SET serial = 5                        | 8102
            UPDATE w SET code = 'abcd'                     | 2628
            UPDATE w SET code = 'abc   '                   | 0
            UPDATE w SET n = 256                           | 220
            UPDATE w SET id = 3000000000                   | 8115
            UPDATE w SET twice = 1                         | 271
            UPDATE w SET stamp = 0x01                      | 272
            INSERT w (id, n, stamp) VALUES (2, 1, 0x01)    | 273
            UPDATE w SET missing = 1                       | 207
            DELETE missing                                 | 208
            CREATE TABLE W (id int)                        | 2714
            ALTER TABLE w ADD N int                        | 2705
            TRUNCATE TABLE t                               | 4712
            """)
    void aRefusedWriteHasItsNumber(String statement, int error) {
        sql.run(
                """
                CREATE TABLE w (id int PRIMARY KEY, n tinyint NOT NULL CHECK (n < 100), code varchar(3), parent int REFERENCES t,
                    serial int IDENTITY, twice AS id * 2, stamp rowversion)
                """,
                "CREATE UNIQUE INDEX by_code ON w (code) WHERE code IS NOT NULL",
                "INSERT w (id, n, code) VALUES (1, 1, 'a')");

        assertThat(sql.error(statement)).isEqualTo(error);
    }

    @Test
    void stagedRowsAreAppliedBySetBasedStatements() {
        sql.run(
                "INSERT t VALUES (1, 'a'), (2, 'a')",
                "CREATE TABLE #s (seq int, id int, v nvarchar(50), gone bit)",
                "INSERT #s VALUES (1, 1, 'stale', 0), (2, 1, 'b', 0), (3, 2, NULL, 1), (4, 3, 'c', 0)",
                "DELETE s FROM #s AS s WHERE EXISTS (SELECT 1 FROM #s AS n WHERE n.id = s.id AND n.seq > s.seq)",
                "DELETE d FROM t AS d JOIN #s AS s ON s.id = d.id WHERE s.gone = 1",
                "UPDATE d SET v = s.v FROM t AS d JOIN #s AS s ON s.id = d.id",
                "INSERT t SELECT id, v FROM #s AS s WHERE gone = 0 AND NOT EXISTS (SELECT 1 FROM t WHERE t.id = s.id)");

        assertThat(sql.rows("SELECT * FROM t ORDER BY id")).containsExactly("1|b", "3|c");
    }

    @Test
    void keysStagedAsTextAreMatchedOnTheirConvertedValues() {
        sql.run(
                "CREATE TABLE #s (seq int, k varchar(40))",
                "INSERT #s VALUES (1, '2024-01-01 12:00:00 +10:00'), (2, '2024-01-01 02:00:00 +00:00'), (3, '2024-01-01 12:00:00 +00:00')",
                """
                DELETE s FROM #s AS s WHERE EXISTS (
                    SELECT 1 FROM #s AS n WHERE CAST(n.k AS datetimeoffset) = CAST(s.k AS datetimeoffset) AND n.seq > s.seq)
                """);

        assertThat(sql.rows("SELECT seq FROM #s ORDER BY seq")).containsExactly("2", "3");
    }

    @Test
    void constraintsAreJudgedAfterTheWholeStatement() {
        sql.run(
                "CREATE TABLE node (id int PRIMARY KEY, code int UNIQUE, parent int REFERENCES node)",
                "INSERT node VALUES (1, 10, 2), (2, 20, 1)",
                "UPDATE node SET code = 30 - code");

        assertThat(sql.rows("SELECT code FROM node ORDER BY id")).containsExactly("20", "10");
        assertThat(sql.error("DELETE node WHERE id = 1")).isEqualTo(547);
        assertThat(sql.error("DELETE node")).isZero();
    }

    @Test
    void aDisabledForeignKeyIsTrustedAgainOnlyAfterACheck() {
        String state = "SELECT is_disabled, is_not_trusted FROM sys.foreign_keys";
        sql.run(
                "CREATE TABLE child (id int PRIMARY KEY, parent int CONSTRAINT fk REFERENCES t)",
                "ALTER TABLE child NOCHECK CONSTRAINT fk",
                "INSERT child VALUES (1, 1)");
        assertThat(sql.row(state)).isEqualTo("true|true");
        assertThat(sql.error("ALTER TABLE child WITH CHECK CHECK CONSTRAINT fk"))
                .isEqualTo(547);
        sql.run("ALTER TABLE child CHECK CONSTRAINT fk");
        assertThat(sql.row(state)).isEqualTo("false|true");
        sql.run("INSERT t VALUES (1, 'a')", "ALTER TABLE child WITH CHECK CHECK CONSTRAINT fk");
        assertThat(sql.row(state)).isEqualTo("false|false");
    }

    @Test
    void temporaryTablesAndOptionsDieWithAPreparedStatement() {
        sql.run("CREATE TABLE counted (id int IDENTITY PRIMARY KEY)");
        sql.rows("CREATE TABLE #s (id int); SET IDENTITY_INSERT counted ON; INSERT #s VALUES (?)", 1);

        assertThat(sql.error("SELECT * FROM #s")).isEqualTo(208);
        assertThat(sql.error("INSERT counted (id) VALUES (5)")).isEqualTo(544);
    }

    @Test
    void aPreparedStatementMayNotLeaveItsOwnTransactionOpen() {
        assertThat(sql.error("BEGIN TRAN; INSERT t (id) VALUES (?)", 1)).isEqualTo(266);
    }

    @Test
    void identityInsertIsForOneTableAtATimeAndMovesTheCounter() throws SQLException {
        sql.run(
                "CREATE TABLE a (id int IDENTITY PRIMARY KEY, v int)",
                "CREATE TABLE b (id int IDENTITY)",
                "SET IDENTITY_INSERT a ON");
        sql.rows("INSERT a (id) VALUES (?)", 50);
        assertThat(sql.error("SET IDENTITY_INSERT b ON")).isEqualTo(8107);
        sql.run("SET IDENTITY_INSERT a OFF");

        try (PreparedStatement insert =
                sql.connection().prepareStatement("INSERT a (v) VALUES (?)", Statement.RETURN_GENERATED_KEYS)) {
            insert.setInt(1, 0);
            insert.executeUpdate();
            ResultSet keys = insert.getGeneratedKeys();
            assertThat(keys.next()).isTrue();
            assertThat(keys.getInt(1)).isEqualTo(51);
        }
    }

    @ParameterizedTest
    @CsvSource({"OFF, 1|1", "ON, 0|0"})
    void anErrorRollsTheTransactionBackOnlyUnderXactAbort(String option, String transactionsAndRows) {
        sql.run("SET XACT_ABORT " + option, "BEGIN TRAN; INSERT t VALUES (1, 'a')");

        assertThat(sql.error("INSERT t VALUES (2, 'b'), (1, 'b')")).isEqualTo(2627);
        assertThat(sql.row("SELECT @@TRANCOUNT, COUNT(*) FROM t")).isEqualTo(transactionsAndRows);
    }

    @Test
    void ddlRollsBackAndCommitsNothing() {
        sql.run(
                "INSERT t VALUES (1, 'a')",
                "BEGIN TRAN; INSERT t VALUES (2, 'b')",
                "CREATE TABLE #s (id int); CREATE TABLE made (id int); ALTER TABLE t ADD extra int; CREATE INDEX ix ON t (v)",
                "TRUNCATE TABLE t; ROLLBACK");

        assertThat(sql.rows("SELECT * FROM t")).containsExactly("1|a");
        assertThat(sql.row("SELECT OBJECT_ID('tempdb..#s'), OBJECT_ID('made')")).isEqualTo("null|null");
        assertThat(changes(sql, 0)).containsExactly("I|1");
    }

    @Test
    void aReadOnlyDatabaseSaysSo() {
        sql.run("ALTER DATABASE CURRENT SET READ_ONLY WITH ROLLBACK IMMEDIATE");

        assertThat(sql.row("SELECT DATABASEPROPERTYEX(DB_NAME(), 'Updateability')"))
                .isEqualTo("READ_ONLY");
        assertThat(sql.error("INSERT t VALUES (1, 'a')")).isEqualTo(3906);
        sql.run("ALTER DATABASE CURRENT SET READ_WRITE WITH ROLLBACK IMMEDIATE");
    }

    @Test
    void insertValuesTakesAThousandRowsAndADerivedTableMore() {
        String rows =
                IntStream.rangeClosed(1, 1001).mapToObj(id -> "(" + id + ")").collect(Collectors.joining(","));

        assertThat(sql.error("INSERT t (id) VALUES " + rows)).isEqualTo(10738);
        assertThat(sql.row("INSERT t (id) SELECT n FROM (VALUES " + rows + ") AS r (n); SELECT @@ROWCOUNT"))
                .isEqualTo("1001");
    }

    @ParameterizedTest
    @CsvSource({"#staged, false, 1|default", "staged, true, 7|null"})
    void bulkCopyKeepsIdentityValuesAndNullsOnlyWhenAsked(String table, boolean keep, String row) throws SQLException {
        sql.run(
                "INSERT t VALUES (7, NULL)",
                "CREATE TABLE " + table + " (id int IDENTITY, v nvarchar(50) DEFAULT 'default')");
        SQLServerBulkCopyOptions options = new SQLServerBulkCopyOptions();
        options.setKeepIdentity(keep);
        options.setKeepNulls(keep);
        try (Statement source = connect().connection().createStatement();
                SQLServerBulkCopy copy = new SQLServerBulkCopy(sql.connection())) {
            copy.setBulkCopyOptions(options);
            copy.setDestinationTableName(table);
            copy.writeToServer(source.executeQuery("SELECT id, v FROM t"));
        }

        assertThat(sql.row("SELECT * FROM " + table)).isEqualTo(row);
    }
}
