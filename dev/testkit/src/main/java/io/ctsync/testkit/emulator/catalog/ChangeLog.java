package io.ctsync.testkit.emulator.catalog;

import io.ctsync.testkit.emulator.api.DataType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A tracked table's committed changes. Enabling tracking and TRUNCATE each start a new log. */
public final class ChangeLog {
    /** The operation is I, U or D. The columns are those an update set; null stands for all. */
    public record Change(
            char operation, Object[] key, @Nullable Set<Integer> columns, byte @Nullable [] context) {}

    /** What CHANGETABLE reports for one key. */
    public record Net(long version, @Nullable Long creationVersion, boolean isNew, Change change) {}

    private final NavigableMap<Long, List<Change>> byVersion = new TreeMap<>();
    private final long beginVersion;
    private final boolean tracksColumns;

    public ChangeLog(long beginVersion, boolean tracksColumns) {
        this.beginVersion = beginVersion;
        this.tracksColumns = tracksColumns;
    }

    public long beginVersion() {
        return beginVersion;
    }

    public boolean tracksColumns() {
        return tracksColumns;
    }

    public long minValidVersion(ChangeTracking.Versions visible) {
        return Math.max(beginVersion, visible.cleanedUpTo());
    }

    void append(long version, List<Change> changes) {
        byVersion.computeIfAbsent(version, unused -> new ArrayList<>()).addAll(changes);
    }

    void forget(long upTo) {
        byVersion.headMap(upTo, true).clear();
    }

    /** The net change of each key after a version, by {@link Table#identity}. */
    public Map<Object, Net> since(long version, ChangeTracking.Versions visible, List<DataType> keyTypes) {
        long from = Math.min(Math.max(version, visible.cleanedUpTo()), visible.current());
        Map<Object, Net> byKey = new HashMap<>();
        byVersion.subMap(from, false, visible.current(), true).forEach((at, changes) -> {
            for (Change change : changes) {
                boolean inserts = change.operation == 'I';
                byKey.merge(
                        Table.identity(change.key, keyTypes),
                        new Net(at, inserts ? at : null, inserts, change),
                        ChangeLog::combine);
            }
        });
        return byKey;
    }

    /** Of keys that the collation finds equal, the first spelling is kept: the one least likely to be the row's. */
    private static Net combine(Net earlier, Net later) {
        Set<Integer> columns = null;
        if (earlier.change.columns != null && later.change.columns != null) {
            columns = new TreeSet<>(earlier.change.columns);
            columns.addAll(later.change.columns);
        }
        char operation = later.change.operation == 'D' ? 'D' : earlier.isNew ? 'I' : 'U';
        return new Net(
                later.version,
                later.creationVersion != null ? later.creationVersion : earlier.creationVersion,
                earlier.isNew,
                new Change(operation, earlier.change.key, columns, later.change.context));
    }
}
