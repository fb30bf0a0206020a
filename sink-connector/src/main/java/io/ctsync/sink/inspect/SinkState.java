package io.ctsync.sink.inspect;

import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.state.CopyState;
import io.ctsync.sink.state.Feed;
import io.ctsync.sink.state.PartitionProgress;
import io.ctsync.sink.state.StateTables;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** What the sink's own tables say of its copies, at one moment. */
public final class SinkState {
    private final List<CopyState> copies = new ArrayList<>();
    private final Set<Feed> beingCopied = new HashSet<>();
    private final Set<TableName> beingCopiedInPublication = new HashSet<>();

    SinkState(StateTables state) throws SQLException {
        if (!state.exist()) {
            return;
        }
        copies.addAll(state.copies().all());
        copies.stream().filter(CopyState::underWay).map(CopyState::feed).forEach(beingCopied::add);
        for (Map.Entry<TopicPartition, PartitionProgress> partition :
                state.offsets().all().entrySet()) {
            if (partition.getValue().sequenceNumber() != null) {
                beingCopiedInPublication.addAll(
                        state.publication(partition.getKey().topic()).read().copying());
            }
        }
    }

    /** Whether the sink has begun a copy of the table, and hasn't ended it. */
    public boolean isCopying(ReplicaTable table) {
        return beingCopied.contains(Feed.of(table.binding())) || beingCopiedInPublication.contains(table.name());
    }

    /** Every source table that has ever been written here, with its destination tables. */
    public Map<Origin, List<TableName>> fedTables() {
        return copies.stream()
                .map(CopyState::feed)
                .collect(Collectors.groupingBy(Feed::origin, Collectors.mapping(Feed::table, Collectors.toList())));
    }
}
