package io.ctsync.sink.layout.publication;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.common.model.TableName;
import io.ctsync.sink.model.DestinationConstraint;
import io.ctsync.sink.state.PublicationState;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TableOrderTest {
    private static TableName table(String name) {
        return new TableName("dbo", name);
    }

    /** Each key is written child>parent. */
    private static List<String> order(String tables, String keys, String unseenKeys) {
        return TableOrder.parentsFirst(
                        Stream.of(tables.split(" ")).map(TableOrderTest::table).toList(),
                        edges(keys).stream()
                                .map(edge ->
                                        new DestinationConstraint("fk", edge.child(), edge.parent(), false, "", ""))
                                .toList(),
                        edges(unseenKeys))
                .stream()
                .map(TableName::table)
                .toList();
    }

    private static List<PublicationState.Edge> edges(String keys) {
        return Stream.of(keys.split(" "))
                .filter(key -> !key.isEmpty())
                .map(key -> key.split(">"))
                .map(ends -> new PublicationState.Edge(table(ends[0]), table(ends[1])))
                .toList();
    }

    @Test
    void parentsComeFirstAndOtherTablesInTheOrderOfTheirNames() {
        assertThat(order("d c b a", "a>c c>d", "")).containsExactly("d", "c", "a", "b");
    }

    @Test
    void aKeyThatOnlyTheSourceHasCountsToo() {
        assertThat(order("a b", "", "a>b")).containsExactly("b", "a");
    }

    @Test
    void aCycleEndsAndAParentWithoutRowsIsLeftOut() {
        assertThat(order("a b", "a>b b>a a>a b>z", "")).containsExactlyInAnyOrder("a", "b");
    }
}
