package io.ctsync.e2e.release;

import java.util.List;
import java.util.Map;

/**
 * The content of a stage.json: one moment at which a release's connectors were stopped.
 *
 * @param sourceBatches how many batches of the scenario's source.sql had run
 * @param records how many of the scenario's records had been sent
 * @param delivered the topics that the sinks had read to their end
 * @param comparisons by source table
 */
record Stage(
        Settings settings,
        int sourceBatches,
        int records,
        List<String> delivered,
        SourceIdentity identity,
        List<Offset> offsets,
        Map<String, Comparison> comparisons) {

    /** @param unwrapped the tables whose envelopes a transform removes before the sink sees them */
    record Settings(Map<String, String> source, Map<String, String> sink, List<String> unwrapped) {}

    record Offset(Map<String, Object> partition, Map<String, Object> offset) {
        /** The table's bare name, or an empty one for a partition that is not a table's. */
        String table() {
            return partition.getOrDefault("table", "").toString().replaceFirst(".*\\[(.*)]", "$1");
        }
    }

    /** Two queries that give the same rows once the destination has caught up. The first column starts the key. */
    record Comparison(String source, String destination) {}

    boolean isPublication() {
        return "publication".equals(settings.source().get("topic.layout"));
    }

    boolean isCopying() {
        return tableOffsets().stream().anyMatch(table -> !"DONE".equals(table.offset.get("copy")));
    }

    List<Offset> tableOffsets() {
        return offsets.stream().filter(offset -> !offset.table().isEmpty()).toList();
    }
}
