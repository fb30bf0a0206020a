package io.ctsync.sink.state;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * What the sink knows of the topic that a partition's offset counts in.
 *
 * @param id Kafka's, or empty
 * @param partitions how many it had, or 0
 * @param currentAtMs when the sink began to read the partition, or last found itself at its end
 * @param fromStart whether the sink began at offset 0, and not at one that was set by hand
 * @param loss why records are missing, until their tables have been marked as needing a copy; otherwise empty
 */
public record TopicState(
        @JsonProperty("id") String id,
        @JsonProperty("partitions") int partitions,
        @JsonProperty("currentAt") long currentAtMs,
        @JsonProperty("fromStart") boolean fromStart,
        @JsonProperty("loss") String loss) {
    public static final TopicState UNKNOWN = new TopicState("", 0, 0, false, "");

    public TopicState withLoss(String reason) {
        return new TopicState(id, partitions, currentAtMs, fromStart, reason);
    }

    public TopicState currentAt(long timeMs) {
        return new TopicState(id, partitions, timeMs, fromStart, loss);
    }
}
