package io.ctsync.source.emit;

import java.util.Map;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** A record that can tell its maker where Kafka put it. Connect reports back with the very object it was given. */
public final class WatchedRecord extends SourceRecord {
    public interface Watcher {
        /** @param where null if a transform dropped the record */
        void written(@Nullable RecordMetadata where);
    }

    private @Nullable Watcher watcher;

    WatchedRecord(
            Map<String, ?> partition,
            @Nullable Map<String, ?> offset,
            String topic,
            @Nullable Integer kafkaPartition,
            Struct key,
            @Nullable Struct value) {
        super(
                partition,
                offset,
                topic,
                kafkaPartition,
                key.schema(),
                key,
                value == null ? null : value.schema(),
                value);
    }

    public void watch(Watcher another) {
        Watcher earlier = watcher;
        watcher = earlier == null
                ? another
                : where -> {
                    earlier.written(where);
                    another.written(where);
                };
    }

    public void written(@Nullable RecordMetadata where) {
        if (watcher != null) {
            watcher.written(where);
        }
    }

    /** In exactly-once mode Connect keeps records in a hash map, and no two of ours are equal. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }
}
