package io.ctsync.sink.model;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.common.wire.ControlMessage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Which tables each source last said that it replicates. */
public final class Selections {
    private record Selection(long run, Set<TableName> tables) {}

    private final Map<List<String>, Selection> bySource = new HashMap<>();

    /** It ignores every change but a {@link ControlMessage.Selected}. */
    public void add(Change change) {
        if (change.notice() instanceof ControlMessage.Selected selected) {
            bySource.merge(
                    source(change.table().origin()),
                    new Selection(requireNonNull(change.stamp()).run(), Set.copyOf(selected.tables())),
                    (old, next) -> old.run() > next.run() ? old : next);
        }
    }

    public boolean lists(Origin table) {
        Selection selection = bySource.get(source(table));
        return selection != null && selection.tables().contains(table.name());
    }

    /** @param since the id of a run or a generation that had the table; both are times */
    public boolean dropped(Origin table, long since) {
        Selection selection = bySource.get(source(table));
        return selection != null && selection.run() >= since && !lists(table);
    }

    private static List<String> source(Origin table) {
        return List.of(table.server(), table.database());
    }
}
