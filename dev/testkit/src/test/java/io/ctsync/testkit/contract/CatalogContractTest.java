package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CatalogContractTest extends Contract {
    private static final String COLUMNS =
            "SELECT column_id, name FROM sys.columns WHERE object_id = OBJECT_ID('t') ORDER BY column_id";

    @Test
    void changeTrackingIsNotChangeDataCapture() {
        sql.run("CREATE TABLE tracked (id int PRIMARY KEY)", "ALTER TABLE tracked ENABLE CHANGE_TRACKING");

        assertThat(sql.row("SELECT is_tracked_by_cdc FROM sys.tables WHERE name = 'tracked'"))
                .isEqualTo("false");
    }

    @Test
    void columnsShowTheirBaseTypesAndSizesInBytes() {
        sql.run(
                "CREATE TYPE code FROM varchar(7) NOT NULL",
                "CREATE TABLE typed (a nvarchar(10), b varbinary(max), c decimal(9, 2), d datetime2(3), e code, f sysname, g hierarchyid, h rowversion)");

        assertThat(sql.rows("""
                SELECT y.name, c.system_type_id, c.max_length, c.precision, c.scale, c.is_nullable
                FROM sys.columns AS c JOIN sys.types AS y ON y.user_type_id = c.user_type_id
                WHERE c.object_id = OBJECT_ID('typed') ORDER BY c.column_id
                """))
                .containsExactly(
                        "nvarchar|231|20|0|0|true",
                        "varbinary|165|-1|0|0|true",
                        "decimal|106|5|9|2|true",
                        "datetime2|42|7|23|3|true",
                        "code|167|7|0|0|false",
                        "sysname|231|256|0|0|false",
                        "hierarchyid|240|892|0|0|true",
                        "timestamp|189|8|0|0|false");
        assertThat(sql.error("CREATE TABLE #s (e code)")).isEqualTo(2715);
    }

    @Test
    void aKeysOrderIsNotItsColumnsOrder() {
        sql.run(
                "CREATE TABLE keyed (a int, n int IDENTITY(5, 2), b AS ISNULL(n * 10, 0) PERSISTED, PRIMARY KEY (b DESC, a))",
                "INSERT keyed (a) VALUES (1)");

        assertThat(sql.rows("""
                SELECT c.name, k.is_descending_key, c.is_computed FROM sys.indexes AS i
                JOIN sys.index_columns AS k ON k.object_id = i.object_id AND k.index_id = i.index_id
                JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
                WHERE i.object_id = OBJECT_ID('keyed') AND i.is_primary_key = 1 ORDER BY k.key_ordinal
                """)).containsExactly("b|true|true", "a|false|false");
        assertThat(
                        sql.row(
                                "SELECT seed_value, increment_value FROM sys.identity_columns WHERE object_id = OBJECT_ID('keyed')"))
                .isEqualTo("5|2");
        assertThat(sql.row("SELECT b FROM keyed")).isEqualTo("50");
    }

    @Test
    void aForeignKeysParentObjectIsTheChild() {
        sql.run("CREATE TABLE child (id int PRIMARY KEY, parent int REFERENCES t ON DELETE CASCADE)");

        assertThat(sql.row("""
                SELECT OBJECT_NAME(f.parent_object_id), OBJECT_NAME(f.referenced_object_id), f.delete_referential_action,
                    c.parent_column_id, c.referenced_column_id
                FROM sys.foreign_keys AS f JOIN sys.foreign_key_columns AS c ON c.constraint_object_id = f.object_id
                """)).isEqualTo("child|t|1|2|1");
    }

    @Test
    void anyNameSurvivesQuoting() {
        sql.run(
                "CREATE SCHEMA [x.y]",
                "CREATE TABLE [x.y].[a]]b's Ж] ([select] int, [日 本] int)",
                "INSERT [X.Y].[A]]B'S ж] ([SELECT]) VALUES (1)");

        assertThat(sql.row("""
                SELECT OBJECT_NAME(OBJECT_ID(QUOTENAME(TABLE_SCHEMA) + '.' + QUOTENAME(TABLE_NAME))), COLUMN_NAME
                FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = 'x.y' AND ORDINAL_POSITION = 2
                """)).isEqualTo("a]b's Ж|日 本");
    }

    @Test
    void columnIdsSurviveRenamesAndAreNotReused() {
        sql.run("ALTER TABLE t ADD a int, b int", "ALTER TABLE t DROP COLUMN b", "ALTER TABLE t ADD b int");
        sql.rows("EXEC sp_rename ?, ?, 'COLUMN'", "[dbo].[t].[a]", "new name");

        assertThat(sql.rows(COLUMNS)).containsExactly("1|id", "2|v", "3|new name", "5|b");
    }

    @Test
    void aRenamedTableKeepsItsIdAndItsChanges() {
        sql.run("INSERT t VALUES (1, 'a')");
        String objectId = sql.row("SELECT OBJECT_ID('t')");
        sql.run("EXEC sp_rename 'dbo.t', 'renamed'");

        assertThat(sql.row("SELECT OBJECT_ID('renamed'), id FROM CHANGETABLE(CHANGES renamed, 0) AS c"))
                .isEqualTo(objectId + "|1");
    }

    @Test
    void addingAndAlteringColumnsChangesRowsAndTheModifyDateButReportsNothing() {
        String modified = "SELECT modify_date FROM sys.tables WHERE name = 't'";
        sql.run("INSERT t VALUES (1, 'abc')");
        String before = sql.row(modified);
        sql.run(
                "WAITFOR DELAY '00:00:00.010'",
                "ALTER TABLE t ADD a int NOT NULL DEFAULT 3, b int DEFAULT 4, c int DEFAULT 5 WITH VALUES",
                "ALTER TABLE t ALTER COLUMN v nchar(4) NOT NULL");

        assertThat(sql.row("SELECT * FROM t")).isEqualTo("1|abc |3|null|5");
        assertThat(sql.row(modified)).isNotEqualTo(before);
        assertThat(changes(sql, 1)).isEmpty();
    }

    @Test
    void alterationsThatRowsOrConstraintsForbidAreRefused() {
        sql.run("ALTER TABLE t ADD a int CONSTRAINT seven DEFAULT 7", "INSERT t (id, v) VALUES (1, 'abc'), (2, 'abc')");

        assertThat(sql.error("ALTER TABLE t ADD b int NOT NULL")).isEqualTo(4901);
        assertThat(sql.error("ALTER TABLE t ALTER COLUMN v nvarchar(2)")).isIn(2628, 8152);
        assertThat(sql.error("ALTER TABLE t ALTER COLUMN id bigint NOT NULL")).isEqualTo(5074);
        assertThat(sql.error("ALTER TABLE t ADD UNIQUE (v)")).isEqualTo(1505);
        assertThat(sql.error("ALTER TABLE t DROP COLUMN a")).isEqualTo(5074);
        sql.run("ALTER TABLE t DROP CONSTRAINT seven", "ALTER TABLE t DROP COLUMN a");
        assertThat(sql.rows(COLUMNS)).containsExactly("1|id", "2|v");
    }

    @Test
    void aStarHidesPeriodColumnsAndShowsAColumnSetForItsSparseColumns() {
        sql.run(
                """
                CREATE TABLE temporal (id int PRIMARY KEY, since datetime2 GENERATED ALWAYS AS ROW START HIDDEN,
                    until datetime2 GENERATED ALWAYS AS ROW END HIDDEN, PERIOD FOR SYSTEM_TIME (since, until))
                WITH (SYSTEM_VERSIONING = ON)
                """, "INSERT temporal VALUES (1)",
                "CREATE TABLE thin (id int, a int SPARSE, rest xml COLUMN_SET FOR ALL_SPARSE_COLUMNS)",
                        "INSERT thin (id, a) VALUES (1, 2)");

        assertThat(sql.row("SELECT *, DATEPART(year, until) FROM temporal")).isEqualTo("1|9999");
        assertThat(sql.error("UPDATE temporal SET since = SYSUTCDATETIME()")).isEqualTo(13537);
        assertThat(sql.row("SELECT * FROM thin")).isEqualTo("1|<a>2</a>");
    }
}
