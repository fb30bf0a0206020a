package io.ctsync.sink.model;

import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;

/** A record that should have been applied already is newer than what was, so the topic's offsets have started again. */
public final class TopicRemadeException extends ConnectException {
    private static final long serialVersionUID = 1L;
    private final TopicPartition partition;

    public TopicRemadeException(TopicPartition partition) {
        super("The topic " + partition.topic() + " was deleted and created again. Restart the task.");
        this.partition = partition;
    }

    public TopicPartition partition() {
        return partition;
    }
}
