package io.ctsync.sink.inspect;

import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.state.CopyState;
import io.ctsync.sink.state.Feed;
import io.ctsync.sink.state.PartitionProgress;
import io.ctsync.sink.state.StateTables;
import io.ctsync.sink.state.SyncLog;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** What the sink's own tables say of its copies and verifications, at one moment. */
public final class SinkState {
    private final List<CopyState> copies = new ArrayList<>();
    private final Set<Feed> beingCopied = new HashSet<>();
    private final Set<TableName> beingCopiedInPublication = new HashSet<>();
    private final Map<String, String> mismatches = new HashMap<>();

    SinkState(Dialect dialect, SinkConfig config, StateTables state) throws SQLException {
        if (!state.exist()) {
            return;
        }
        copies.addAll(state.copies().all());
        copies.stream().filter(CopyState::underWay).map(CopyState::feed).forEach(beingCopied::add);
        for (Map.Entry<TopicPartition, PartitionProgress> partition :
                state.offsets().read(state.offsets().partitions()).entrySet()) {
            if (partition.getValue().sequenceNumber() != null) {
                beingCopiedInPublication.addAll(
                        state.publication(partition.getKey().topic()).read().copying());
            }
        }
        mismatches.putAll(new SyncLog(dialect, config, entries -> {}).openMismatches());
    }

    /** Whether the sink has begun a copy of the table, and hasn't ended it. */
    public boolean isCopying(ReplicaTable table) {
        return beingCopied.contains(Feed.of(table.binding())) || beingCopiedInPublication.contains(table.name());
    }

    /** What the table's last verification found to differ. */
    public Optional<String> mismatch(ReplicaTable table) {
        return Optional.ofNullable(mismatches.get(table.name().toString()));
    }

    /** Every source table that has ever been written here, with its destination tables. */
    public Map<Origin, List<TableName>> fedTables() {
        return copies.stream()
                .map(CopyState::feed)
                .collect(Collectors.groupingBy(Feed::origin, Collectors.mapping(Feed::table, Collectors.toList())));
    }
}
