package io.ctsync.sink.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.ctsync.common.model.Origin;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Something that the sink can't apply, and keeps trying.
 *
 * @param name the table or the topic, as messages show it
 * @param offset the partition's stored one. The hold ends when that moves.
 */
public record Hold(
        @JsonProperty("subject") Subject subject,
        @JsonProperty("name") String name,
        @JsonProperty("offset") long offset,
        @JsonProperty("reason") String reason) {
    /** Either a partition's records, or one table's control records and the end of its copy. */
    public record Subject(
            @JsonProperty("topic") String topic,
            @JsonProperty("partition") int number,
            @JsonProperty("table") @Nullable Origin table) {
        public static Subject of(TopicPartition partition) {
            return new Subject(partition.topic(), partition.partition(), null);
        }

        public static Subject of(Origin table) {
            return new Subject("", 0, table);
        }

        public TopicPartition topicPartition() {
            return new TopicPartition(topic, number);
        }
    }

    public String message() {
        return name + " is held at the sink. " + reason;
    }
}
