package io.ctsync.sink.schema;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.Origin;
import io.ctsync.common.model.SqlType;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.dialect.postgres.TestDdl;
import io.ctsync.sink.model.SourceTable;
import io.ctsync.sink.state.ColumnLineage;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SchemaEvolutionTest {
    private static final TableName TABLE = new TableName("s", "t");
    private static final Column ID = new Column(1, "id", SqlType.parse("int", null), false, 1);
    private static final Column A = column(2, "a", "int");
    private static final Column B = column(3, "b", "int");

    private static Column column(int id, String name, String type) {
        return new Column(id, name, SqlType.parse(type, null), true, 0);
    }

    /** The statements that take a table which mirrors id, a and b to the other columns. */
    private static List<String> follow(SchemaEvolution.Age age, Column... columns) {
        List<Column> before = List.of(ID, A, B);
        SchemaEvolution evolution = new SchemaEvolution(
                TABLE,
                before.stream()
                        .map(column -> TestDdl.POSTGRES.columnFor(column, column.name()))
                        .toList(),
                before.stream()
                        .map(column -> ColumnLineage.Link.of(column, column.name(), column.name()))
                        .toList(),
                Map.of(),
                TestDdl.POSTGRES,
                Column::name);
        evolution.follow(new SourceTable(new Origin("p", "db", TABLE), "topic", List.of(columns), false), age, true);
        return Stream.concat(
                        evolution.statements().stream(),
                        evolution.retypes().stream()
                                .map(retype -> (retype.widens() ? "widen " : "convert ") + retype.description()))
                .map(statement -> statement.replace("\"", "").replace("ALTER TABLE s.t ", ""))
                .toList();
    }

    @Test
    void aRenameIsToldFromADropAndAnAddByTheColumnsId() {
        assertThat(follow(SchemaEvolution.Age.CURRENT, ID, column(2, "c", "int"), B))
                .containsExactly("RENAME COLUMN a TO c");
        assertThat(follow(SchemaEvolution.Age.CURRENT, ID, column(4, "c", "int"), B))
                .containsExactly("ADD COLUMN c integer NULL");
    }

    @Test
    void swappedNamesGoByWayOfFreeOnes() {
        assertThat(follow(SchemaEvolution.Age.CURRENT, ID, column(2, "b", "int"), column(3, "a", "int")))
                .containsExactly(
                        "RENAME COLUMN a TO ctsync_renaming_0",
                        "RENAME COLUMN b TO ctsync_renaming_1",
                        "RENAME COLUMN ctsync_renaming_0 TO b",
                        "RENAME COLUMN ctsync_renaming_1 TO a");
    }

    @Test
    void aDroppedColumnStepsAsideForANewOneOfItsName() {
        assertThat(follow(SchemaEvolution.Age.CURRENT, ID, column(4, "a", "date"), B))
                .containsExactly("RENAME COLUMN a TO a_dropped_2", "ADD COLUMN a date NULL");
    }

    @Test
    void aColumnIsWidenedOrConvertedAndNeverNarrowed() {
        assertThat(follow(SchemaEvolution.Age.CURRENT, ID, column(2, "a", "bigint"), column(3, "b", "smallint")))
                .containsExactly("widen a from int to bigint");
        assertThat(follow(SchemaEvolution.Age.CURRENT, ID, column(2, "a", "date"), B))
                .containsExactly("convert a from int to date");
    }

    @Test
    void anOutdatedDefinitionUndoesNothingAndOneWithoutAVersionOnlyAdds() {
        Column[] other = {ID, column(2, "old", "bigint"), column(4, "c", "int")};

        assertThat(follow(SchemaEvolution.Age.OUTDATED, other)).isEmpty();
        assertThat(follow(SchemaEvolution.Age.UNKNOWN, other)).containsExactly("ADD COLUMN c integer NULL");
    }
}
