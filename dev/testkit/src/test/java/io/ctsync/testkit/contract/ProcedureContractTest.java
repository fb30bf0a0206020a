package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ProcedureContractTest extends Contract {
    private static final String PUT = """
            CREATE PROCEDURE dbo.put @id int, @v nvarchar(5) = N'none' AS
            BEGIN
                IF @v = N'bad' THROW 50001, N'refused', 1;
                IF @v = N'skip' RETURN 7;
                UPDATE dbo.t SET v = @v WHERE id = @id;
                IF @@ROWCOUNT = 0 INSERT dbo.t (id, v) VALUES (@id, @v); ELSE SELECT N'updated';
            END;""";
    private static final String ROWS = "SELECT id, v FROM t ORDER BY id";
    private static final String CURSOR = "DECLARE c CURSOR LOCAL FORWARD_ONLY STATIC READ_ONLY FOR ";

    @Test
    void aProcedureIsCreatedAlteredAndDropped() {
        assertThat(sql.error("ALTER PROCEDURE p AS SELECT 0")).isEqualTo(208);
        sql.run("CREATE OR ALTER PROCEDURE p AS SELECT 1");
        String id = sql.row("SELECT OBJECT_ID('dbo.p', 'P')");
        assertThat(sql.error("CREATE PROCEDURE p AS SELECT 0")).isEqualTo(2714);
        assertThat(sql.error("CREATE TABLE p (id int)")).isEqualTo(2714);

        sql.run("ALTER PROC p AS SELECT 2");
        assertThat(sql.row("EXEC p")).isEqualTo("2");
        sql.run("CREATE OR ALTER PROCEDURE p (@n AS int = 3) AS SELECT @n");
        assertThat(sql.row("p")).isEqualTo("3");
        assertThat(sql.row("SELECT object_id FROM sys.objects WHERE type = 'P'"))
                .isEqualTo(id);

        sql.run("DROP PROCEDURE p", "DROP PROCEDURE IF EXISTS p");
        assertThat(sql.error("DROP PROCEDURE p")).isEqualTo(3701);
        assertThat(sql.error("EXEC p")).isEqualTo(2812);
    }

    @Test
    void aDefinitionIsItsWholeBatch() {
        assertThat(sql.error("SELECT 1; CREATE PROCEDURE p AS SELECT 1")).isEqualTo(111);
        assertThat(sql.rows("CREATE PROCEDURE p AS BEGIN SELECT 1 END; SELECT 2"))
                .isEmpty();
        assertThat(sql.rows("EXEC p")).containsExactly("1", "2");
    }

    @Test
    void aDefinitionRollsBackAndCallersWaitForIt() {
        sql.run("CREATE PROCEDURE p AS SELECT 1", "BEGIN TRAN", "ALTER PROCEDURE p AS SELECT 2");
        assertThat(sql.row("EXEC p")).isEqualTo("2");
        Sql other = connect();
        CompletableFuture<String> called = blocked(other, () -> other.row("EXEC p"));

        sql.run("ROLLBACK");
        assertThat(called.join()).isEqualTo("1");
    }

    @Test
    void argumentsGoByPositionOrNameAndDefaultsFillTheRest() {
        sql.run(
                PUT,
                "EXEC put -1, N'a'; EXEC put @v = N'b', @id = 2; EXEC put 3; EXEC put 4, DEFAULT; EXEC put 5, NULL");
        sql.rows("EXEC [dbo].[put] ?, @v = ?", 6, "c");
        sql.rows("{call dbo.put(?, ?)}", 7, "d");
        assertThat(sql.rows(ROWS)).containsExactly("-1|a", "2|b", "3|none", "4|none", "5|null", "6|c", "7|d");
    }

    @Test
    void argumentsThatDoNotMatchAreRefused() {
        sql.run(PUT);
        assertThat(sql.error("EXEC put")).isEqualTo(201);
        assertThat(sql.error("EXEC put 1, N'a', 3")).isEqualTo(8144);
        assertThat(sql.error("EXEC put 1, @other = 2")).isEqualTo(8145);
        assertThat(sql.error("EXEC put @id = 1, @id = 2")).isEqualTo(8143);
        assertThat(sql.error("EXEC put @id = 1, N'a'")).isEqualTo(119);
        assertThat(sql.error("EXEC put 1 + 1")).isEqualTo(102);
        assertThat(sql.error("EXEC put @id = (1)")).isEqualTo(102);
        assertThat(sql.error("EXEC put @id = CAST(? AS int)", 1)).isIn(102, 156);
        assertThat(sql.rows(ROWS)).isEmpty();
    }

    @Test
    void argumentsAreConvertedAndStringsAreCutWithoutAnError() {
        sql.run("CREATE PROCEDURE p @text varchar(3), @number decimal(5,2) AS SELECT @text, @number");
        assertThat(sql.row("EXEC p N'abcdef', 1.005")).isEqualTo("abc|1.01");
        assertThat(sql.row("EXEC p 12, '3'")).isEqualTo("12|3.00");
        assertThat(sql.error("EXEC p 'a', 'b'")).isEqualTo(8114);
        assertThat(sql.error("EXEC p 'a', 1000.0")).isEqualTo(8114);
    }

    @Test
    void aVariantKeepsItsBaseTypeAndRefusesMaxTypesEvenWhenNull() {
        sql.run("CREATE TABLE kept (n int, value sql_variant)", """
                CREATE PROCEDURE p @a sql_variant, @b sql_variant = NULL AS
                INSERT kept SELECT g.n, g.value FROM (VALUES (1, @a), (2, @b)) AS g (n, value)""");
        sql.run("DECLARE @a decimal(5,2) = 1.5, @b tinyint = 2; EXEC p @a, @b");
        assertThat(
                        sql.rows(
                                "SELECT SQL_VARIANT_PROPERTY(value, 'BaseType'), CAST(value AS varchar(9)) FROM kept ORDER BY n"))
                .containsExactly("decimal|1.50", "tinyint|2");
        assertThat(sql.error("DECLARE @a nvarchar(max) = N'a'; EXEC p @a")).isEqualTo(206);
        assertThat(sql.error("DECLARE @a varbinary(max); EXEC p @a")).isEqualTo(206);
    }

    @Test
    void returnGivesTheStatusAndAFailedCallLeavesTheVariableAlone() {
        sql.run(PUT, "CREATE PROCEDURE broken AS SELECT id FROM missing");
        assertThat(sql.rows("DECLARE @s int; EXEC @s = put 1, N'skip'; SELECT @s; EXEC @s = put 2; SELECT @s"))
                .containsExactly("7", "0");
        assertThat(sql.error("RETURN 1")).isEqualTo(178);

        assertThat(sql.error("DECLARE @s int = 9; EXEC @s = broken; EXEC @s = put; INSERT t (id) VALUES (@s)"))
                .isEqualTo(208);
        assertThat(sql.rows(ROWS)).containsExactly("2|none", "9|null");
    }

    @Test
    void throwEndsTheCallersBatchAndUnderXactAbortItsTransaction() {
        String batch = "BEGIN TRAN; EXEC put 1; EXEC put 2, N'bad'; EXEC put 3";
        sql.run(PUT);
        assertThat(sql.error(batch)).isEqualTo(50001);
        assertThat(sql.row("SELECT @@TRANCOUNT, COUNT(*) FROM t")).isEqualTo("1|1");

        sql.run("ROLLBACK; SET XACT_ABORT ON");
        assertThat(sql.error(batch)).isEqualTo(50001);
        assertThat(sql.row("SELECT @@TRANCOUNT, COUNT(*) FROM t")).isEqualTo("0|0");
    }

    @Test
    void optionsVariablesAndScopeIdentityBelongToTheProcedure() {
        sql.run("CREATE TABLE counted (id int IDENTITY, n int)", """
                CREATE PROCEDURE p @n int AS
                SET NOCOUNT ON; SET XACT_ABORT ON; SET @n = 5;
                INSERT counted VALUES (@n);
                SELECT @@OPTIONS & 16896, @n, SCOPE_IDENTITY()""");
        assertThat(sql.rows("""
                        DECLARE @n int = 1; INSERT counted VALUES (@n); EXEC p @n;
                        SELECT @@OPTIONS & 16896, @n, SCOPE_IDENTITY(), @@IDENTITY""")).containsExactly("16896|5|2", "0|1|1|2");
        assertThat(sql.error("DECLARE @n int; DECLARE @n int")).isEqualTo(134);
        assertThat(sql.error("DECLARE @n ntext")).isEqualTo(2739);
    }

    @Test
    void aConditionResetsTheRowCount() {
        assertThat(sql.row("INSERT t (id) VALUES (1); IF @@ROWCOUNT = 1 SELECT @@ROWCOUNT"))
                .isEqualTo("0");
    }

    @Test
    void callsNestUpToALimit() {
        sql.run("CREATE PROCEDURE p @n int AS IF @n = 1 RETURN 1; SET @n -= 1; EXEC @n = p @n; RETURN @n + 1");
        assertThat(sql.row("DECLARE @s int; EXEC @s = p 32; SELECT @s")).isEqualTo("32");
        assertThat(sql.error("EXEC p 33")).isEqualTo(217);
    }

    @Test
    void aProceduresWritesBelongToItsCallersTransaction() throws SQLException {
        sql.run(PUT, """
                CREATE PROCEDURE pair @id int AS
                DECLARE @outer int = @@TRANCOUNT, @next int = @id + 1;
                BEGIN TRANSACTION;
                SELECT @outer, @@TRANCOUNT, @@OPTIONS & 2;
                EXEC put @id; EXEC put @next;
                COMMIT""");
        long before = sql.version();
        assertThat(sql.row("EXEC pair 10")).isEqualTo("0|1|0");
        assertThat(sql.row("BEGIN TRAN; EXEC pair 20; EXEC put 22; COMMIT")).isEqualTo("1|2|0");

        sql.connection().setAutoCommit(false);
        assertThat(sql.row("EXEC pair @id = ?", 30)).isEqualTo("0|2|2");
        assertThat(sql.row("EXEC pair @id = ?", 32)).isEqualTo("1|2|2");
        assertThat(sql.row("SELECT @@TRANCOUNT")).isEqualTo("1");
        sql.connection().commit();
        assertThat(sql.rows(
                        "SELECT COUNT(*) FROM CHANGETABLE(CHANGES t, ?) AS c GROUP BY SYS_CHANGE_VERSION ORDER BY SYS_CHANGE_VERSION",
                        before))
                .containsExactly("2", "3", "4");
    }

    @Test
    void aChangedTransactionCountIsReportedButUndoesNothing() {
        sql.run("CREATE PROCEDURE opens AS BEGIN TRAN", "CREATE PROCEDURE undoes AS ROLLBACK", "SET XACT_ABORT ON");
        assertThat(sql.error("EXEC opens")).isEqualTo(266);
        assertThat(sql.row("SELECT @@TRANCOUNT")).isEqualTo("1");
        assertThat(sql.error("EXEC undoes")).isEqualTo(266);
        assertThat(sql.row("SELECT @@TRANCOUNT")).isEqualTo("0");
    }

    @Test
    void aPreparedBatchPassesItsValuesThroughVariables() {
        sql.run(
                "CREATE PROCEDURE p @percent decimal(5,2) AS SELECT CAST(ROUND(9.99 * (100 + @percent) / 100, 2) AS decimal(9,3))");
        assertThat(sql.row("""
                        DECLARE @status int, @a decimal(5,2) = CAST(? AS decimal(5,2));
                        EXEC @status = p @percent = @a;
                        IF @status <> 0 THROW 50000, N'failed', 1""", new BigDecimal("50"))).isEqualTo("14.990");
    }

    @Test
    void aCursorLoopCallsAProcedureForEachRow() {
        sql.run(PUT, "SET NOCOUNT ON; CREATE TABLE #s (n int); INSERT #s VALUES (1)");
        sql.run("WHILE (SELECT COUNT(*) FROM #s) < 500 INSERT #s SELECT n + (SELECT COUNT(*) FROM #s) FROM #s");
        assertThat(sql.row("DECLARE @n int, @calls int = 0; " + CURSOR + """
                        SELECT n FROM #s ORDER BY n DESC;
                        OPEN c; FETCH NEXT FROM c INTO @n;
                        WHILE @@FETCH_STATUS = 0
                        BEGIN
                            EXEC put @id = @n; SET @calls = @calls + 1;
                            FETCH NEXT FROM c INTO @n;
                        END;
                        CLOSE c; DEALLOCATE c;
                        SELECT @calls, @n, @@FETCH_STATUS, COUNT(*) FROM t""")).isEqualTo("512|1|-1|512");
    }

    @Test
    void aStaticCursorKeepsTheVariablesOfItsDeclarationAndTheRowsOfItsOpening() {
        assertThat(sql.row("DECLARE @n int = 1; " + CURSOR + """
                        SELECT id + @n FROM t;
                        SET @n = 2; INSERT t (id) VALUES (10); OPEN c; DELETE t;
                        FETCH NEXT FROM c INTO @n; SELECT @n""")).isEqualTo("11");
    }

    @Test
    void aLocalCursorEndsWithItsBatchAndRefusesMisuse() {
        String declare = "DECLARE @n int; " + CURSOR + "SELECT id, v FROM t; ";
        sql.run(declare + "OPEN c");
        assertThat(sql.error("CLOSE c")).isEqualTo(16916);
        assertThat(sql.error(declare + "CLOSE c")).isEqualTo(16917);
        assertThat(sql.error(declare + "OPEN c; OPEN c")).isEqualTo(16905);
        assertThat(sql.error(declare + "OPEN c; FETCH NEXT FROM c INTO @n")).isEqualTo(16924);
    }

    @Test
    void executeIsEnoughForWhatTheProceduresOwnerOwns() throws SQLException {
        Sql user = connectAsUser();
        sql.run(
                PUT,
                "IF SCHEMA_ID(N'app') IS NULL EXEC (N'CREATE SCHEMA app AUTHORIZATION dbo')",
                "CREATE PROCEDURE app.p AS EXEC dbo.put 1");
        assertThat(user.error("EXEC app.p")).isEqualTo(229);

        sql.run("GRANT EXECUTE ON app.p TO u", "DENY INSERT ON t TO u");
        user.run("EXEC app.p");
        assertThat(sql.rows(ROWS)).containsExactly("1|none");
        assertThat(user.error("EXEC put 2")).isEqualTo(229);
        assertThat(user.error(ROWS)).isEqualTo(229);
    }

    @Test
    void dynamicSqlAndAnotherOwnerBreakTheChain() throws SQLException {
        Sql user = connectAsUser();
        sql.run(
                "CREATE PROCEDURE dynamic AS EXEC (N'SELECT id ' + N'FROM dbo.t')",
                "CREATE SCHEMA theirs AUTHORIZATION u",
                "CREATE PROCEDURE theirs.p AS SELECT id FROM dbo.t",
                "GRANT EXECUTE ON SCHEMA::dbo TO u");
        assertThat(user.error("EXEC dynamic")).isEqualTo(229);
        assertThat(user.error("EXEC theirs.p")).isEqualTo(229);

        sql.run("GRANT SELECT ON t TO u");
        assertThat(user.error("EXEC dynamic; EXEC theirs.p")).isZero();
    }

    @Test
    void aProcedureLooksInItsOwnSchemaFirst() {
        sql.run(
                "CREATE SCHEMA app",
                "CREATE TABLE app.t (id int)",
                "CREATE PROCEDURE app.p AS INSERT t (id) VALUES (1)");
        assertThat(sql.row("EXEC app.p; SELECT id FROM app.t")).isEqualTo("1");
    }

    @Test
    void theCatalogHidesAProcedureUntilAPermissionThatAppliesToItIsGranted() throws SQLException {
        String visible = """
                SELECT (SELECT COUNT(*) FROM sys.procedures), (SELECT COUNT(*) FROM sys.parameters),
                    OBJECT_NAME(OBJECT_ID('dbo.put')), HAS_PERMS_BY_NAME('[dbo].[put]', 'OBJECT', 'EXECUTE')""";
        Sql user = connectAsUser();
        sql.run(PUT, "ALTER ROLE db_datareader ADD MEMBER u");
        assertThat(user.row(visible)).isEqualTo("0|0|null|0");

        sql.run("GRANT VIEW DEFINITION ON put TO u");
        assertThat(user.row(visible)).isEqualTo("1|2|put|0");
        sql.run("REVOKE VIEW DEFINITION ON put FROM u", "GRANT EXECUTE ON put TO u");
        sql.run("ALTER PROCEDURE put @id int AS RETURN");
        assertThat(user.row(visible)).isEqualTo("1|1|put|1");
    }

    @Test
    void theCatalogDescribesParameters() {
        sql.run(
                "CREATE TYPE code FROM varchar(7)",
                "CREATE PROCEDURE p @a decimal(5,2), @b nvarchar(max), @c code, @d sysname, @e int OUTPUT AS RETURN");
        assertThat(sql.rows("""
                        SELECT a.name, TYPE_NAME(user_type_id), TYPE_NAME(system_type_id), max_length, precision, scale, is_output
                        FROM sys.parameters AS a JOIN sys.procedures AS p ON p.object_id = a.object_id
                        WHERE p.schema_id = SCHEMA_ID('dbo') AND p.name = 'p' ORDER BY parameter_id"""))
                .containsExactly(
                        "@a|decimal|decimal|5|5|2|false",
                        "@b|nvarchar|nvarchar|-1|0|0|false",
                        "@c|code|varchar|7|0|0|false",
                        "@d|sysname|nvarchar|256|0|0|false",
                        "@e|int|int|4|10|0|true");
        assertThat(sql.row("SELECT CAST(DATABASEPROPERTYEX(DB_NAME(), 'Collation') AS nvarchar(128))"))
                .isEqualTo("SQL_Latin1_General_CP1_CI_AS");
    }

    @Test
    void theTransactionIdChangesOnlyWhenTheOutermostTransactionEnds() {
        sql.run(
                "CREATE PROCEDURE nested AS BEGIN BEGIN TRAN; COMMIT; END",
                "SET IMPLICIT_TRANSACTIONS ON",
                "INSERT t VALUES (1, N'a')");
        String id = sql.row("SELECT CURRENT_TRANSACTION_ID()");
        sql.run("EXEC nested");
        assertThat(sql.row("SELECT CURRENT_TRANSACTION_ID() WHERE 1 = ?", 1)).isEqualTo(id);
        sql.run("ROLLBACK", "INSERT t VALUES (1, N'a')");
        assertThat(sql.row("SELECT CURRENT_TRANSACTION_ID()")).isNotEqualTo(id);
        sql.run("ROLLBACK");
    }
}
