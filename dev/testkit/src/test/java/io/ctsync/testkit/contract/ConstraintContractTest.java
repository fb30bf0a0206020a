package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Unique indexes and foreign keys that are added, dropped, and switched off and on. */
class ConstraintContractTest extends Contract {
    private static final String KEY_STATE =
            "SELECT is_disabled, is_not_trusted FROM sys.foreign_keys WHERE name = 'fk'";
    private static final String DISABLED_INDEXES =
            "SELECT name FROM sys.indexes WHERE object_id = OBJECT_ID('parent') AND is_disabled = 1";

    @BeforeEach
    void createTables() {
        sql.run(
                "CREATE TABLE parent (id int CONSTRAINT pk PRIMARY KEY, code int CONSTRAINT uq UNIQUE, owner int, main bit)",
                "CREATE UNIQUE INDEX ix ON parent (owner) WHERE main = 1",
                "CREATE TABLE child (id int PRIMARY KEY, code int CONSTRAINT fk REFERENCES parent (code) ON DELETE CASCADE)",
                "INSERT parent VALUES (1, 10, 1, 1), (2, 20, 2, 1)",
                "INSERT child VALUES (1, 10), (2, 20)");
    }

    @ParameterizedTest
    @CsvSource({"uq, code, 2627", "ix, owner, 2601"})
    void aDisabledIndexAdmitsDuplicatesAndIsRebuiltOnlyWithoutThem(String index, String column, int duplicate) {
        String rebuild = "ALTER INDEX " + index + " ON parent REBUILD";
        String collide = "UPDATE parent SET " + column + " = 7";
        sql.run("ALTER INDEX " + index + " ON parent DISABLE", collide);

        assertThat(sql.error(rebuild)).isEqualTo(1505);
        assertThat(sql.rows(DISABLED_INDEXES)).containsExactly(index);
        sql.run("UPDATE parent SET " + column + " = id", rebuild);
        assertThat(sql.rows(DISABLED_INDEXES)).isEmpty();
        assertThat(sql.error(collide)).isEqualTo(duplicate);
    }

    @Test
    void foreignKeysGoOffWithTheirIndexAndDoNotComeBackWithIt() {
        String disabledKeys = "SELECT name FROM sys.foreign_keys WHERE is_disabled = 1";
        sql.run(
                "ALTER TABLE child ADD other int CONSTRAINT second REFERENCES parent (code), p int REFERENCES parent",
                "ALTER TABLE parent ADD up int CONSTRAINT self REFERENCES parent (code)",
                "ALTER INDEX uq ON parent DISABLE");

        assertThat(sql.rows(disabledKeys)).containsExactlyInAnyOrder("fk", "second", "self");
        assertThat(sql.error("ALTER TABLE child WITH CHECK CHECK CONSTRAINT fk"))
                .isEqualTo(1989);
        assertThat(sql.error("ALTER TABLE child ADD FOREIGN KEY (id) REFERENCES parent (code)"))
                .isNotZero();
        sql.run("ALTER INDEX uq ON parent REBUILD");
        assertThat(sql.rows(disabledKeys)).hasSize(3);
        sql.run("ALTER TABLE child WITH CHECK CHECK CONSTRAINT fk");
        assertThat(sql.row(KEY_STATE)).isEqualTo("false|false");
    }

    @Test
    void disablingAnIndexNeedsAlterOnTheTablesThatReferenceIt() throws SQLException {
        Sql user = connectAsUser();
        sql.run("GRANT ALTER ON parent TO u");

        assertThat(user.error("ALTER INDEX uq ON parent DISABLE")).isEqualTo(1971);
        assertThat(user.error("ALTER INDEX ix ON parent DISABLE")).isZero();
    }

    @Test
    void aDisabledForeignKeyDoesNotCascade() {
        sql.run("DELETE parent WHERE id = 1", "ALTER TABLE child NOCHECK CONSTRAINT fk", "DELETE parent WHERE id = 2");

        assertThat(sql.rows("SELECT id FROM child")).containsExactly("2");
        assertThat(sql.error("ALTER TABLE child WITH CHECK CHECK CONSTRAINT fk"))
                .isEqualTo(547);
        assertThat(sql.row(KEY_STATE)).isEqualTo("true|true");
    }

    @ParameterizedTest
    @CsvSource({"COMMIT, 1|20;2|10, 1;2;3", "ROLLBACK, 1|10;2|20, 1;2"})
    void switchingOffAndOnIsPartOfTheTransaction(String end, String parents, String children) {
        sql.run(
                "BEGIN TRAN; INSERT child VALUES (3, 10)",
                "ALTER INDEX uq ON parent DISABLE",
                "UPDATE parent SET code = 20 WHERE id = 1",
                "DELETE parent WHERE id = 2",
                "INSERT parent VALUES (2, 10, 2, 1)",
                "ALTER INDEX uq ON parent REBUILD",
                "ALTER TABLE child WITH CHECK CHECK CONSTRAINT fk",
                end);

        assertThat(sql.rows("SELECT id, code FROM parent ORDER BY id")).containsExactly(parents.split(";"));
        assertThat(sql.rows("SELECT id FROM child ORDER BY id")).containsExactly(children.split(";"));
        assertThat(sql.row(KEY_STATE)).isEqualTo("false|false");
        assertThat(sql.error("INSERT parent (id, code) VALUES (3, 10)")).isEqualTo(2627);
    }

    @Test
    void aRollbackSwitchesEverythingOnAgain() {
        sql.run("BEGIN TRAN", "ALTER INDEX uq ON parent DISABLE", "UPDATE parent SET code = 7", "ROLLBACK");

        assertThat(sql.rows(DISABLED_INDEXES)).isEmpty();
        assertThat(sql.row(KEY_STATE)).isEqualTo("false|false");
    }

    @ParameterizedTest
    @CsvSource({"COMMIT, fk2|0|2, ix2", "ROLLBACK, fk|1|0, ix"})
    void droppingAndAddingIsPartOfTheTransaction(String end, String key, String index) {
        sql.run(
                "BEGIN TRAN; UPDATE parent SET owner = owner + 10",
                "ALTER TABLE child DROP CONSTRAINT fk",
                "ALTER INDEX ix ON parent DISABLE",
                "DROP INDEX ix ON parent",
                "INSERT child VALUES (3, 30)",
                "INSERT parent VALUES (3, 30, 11, 0)",
                "CREATE UNIQUE INDEX ix2 ON parent (owner) WHERE main = 1",
                "ALTER TABLE child ADD CONSTRAINT fk2 FOREIGN KEY (code) REFERENCES parent (code) ON UPDATE SET NULL",
                end);

        assertThat(sql.row("SELECT name, delete_referential_action, update_referential_action FROM sys.foreign_keys"))
                .isEqualTo(key);
        assertThat(sql.row("SELECT name FROM sys.indexes WHERE has_filter = 1")).isEqualTo(index);
        assertThat(sql.error("UPDATE parent SET owner = 1")).isEqualTo(2601);
        assertThat(sql.error("INSERT child VALUES (4, 40)")).isEqualTo(547);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ALTER INDEX missing ON parent DISABLE                               | 2727
            DROP INDEX uq ON parent                                             | 3723
            ALTER TABLE parent DROP CONSTRAINT uq                               | 3725
            ALTER TABLE parent DROP CONSTRAINT ix                               | 3728
            ALTER TABLE child ADD FOREIGN KEY (code) REFERENCES parent          | 547
            ALTER TABLE child ADD FOREIGN KEY (id) REFERENCES parent (owner)    | 1776
            CREATE UNIQUE INDEX i ON parent (main) WHERE owner > 0              | 1505
            CREATE UNIQUE INDEX i ON parent (code) WHERE owner = 1 OR main = 1  | 156
            CREATE UNIQUE INDEX i ON parent (code) WHERE owner = code           | 10735
            """)
    void refusedDdlHasItsNumber(String statement, int error) {
        assertThat(sql.error(statement)).isEqualTo(error);
    }

    @Test
    void theCatalogTellsKeysConstraintsAndIndexesApart() {
        assertThat(sql.rows("""
                SELECT name, type, is_unique, is_primary_key, is_unique_constraint, has_filter, filter_definition
                FROM sys.indexes WHERE object_id = OBJECT_ID('parent') ORDER BY name
                """))
                .containsExactly(
                        "ix|2|true|false|false|true|([main]=(1))",
                        "pk|1|true|true|false|false|null",
                        "uq|2|true|false|true|false|null");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            id = 1 and (v is not null)       | ([id]=(1) AND [v] IS NOT NULL)
            id != -1 AND v IS NULL           | ([id]<>(-1) AND [v] IS NULL)
            id in (1,2) and v >= N'it''s'    | ([id] IN ((1), (2)) AND [v]>=N'it''s')
            ([id]<(5000000000.) AND [v]='x') | ([id]<(5000000000.) AND [v]='x')
            """)
    void aFilterIsShownInNormalForm(String written, String shown) {
        sql.run("CREATE UNIQUE INDEX i ON t (v) WHERE " + written);

        assertThat(sql.row("SELECT filter_definition FROM sys.indexes WHERE name = 'i'"))
                .isEqualTo(shown);
    }

    @Test
    void aFilterIsHiddenWithoutViewDefinition() throws SQLException {
        String filter = "SELECT has_filter, filter_definition FROM sys.indexes WHERE name = 'ix'";
        Sql user = connectAsUser();
        sql.run("GRANT SELECT ON parent TO u");
        assertThat(user.row(filter)).isEqualTo("true|null");

        sql.run("GRANT VIEW DEFINITION ON parent TO u");
        assertThat(user.row(filter)).isEqualTo("true|([main]=(1))");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE UNIQUE INDEX i ON parent (owner)",
                "ALTER INDEX ix ON parent DISABLE",
                "ALTER INDEX ix ON parent REBUILD",
                "ALTER TABLE parent ADD FOREIGN KEY (owner) REFERENCES parent",
                "ALTER TABLE child NOCHECK CONSTRAINT fk",
                "ALTER TABLE child DROP CONSTRAINT fk"
            })
    void indexAndConstraintDdlMovesTheModifyDate(String statement) {
        String modified = "SELECT modify_date FROM sys.tables WHERE name = '"
                + (statement.contains("child") ? "child" : "parent") + "'";
        String before = sql.row(modified);
        sql.run("WAITFOR DELAY '00:00:00.010'", statement);

        assertThat(sql.row(modified)).isNotEqualTo(before);
    }
}
