package io.ctsync.sink;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.Version;
import io.ctsync.common.check.Finding;
import io.ctsync.common.config.ConverterCheck;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.runtime.WriteLoop;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;

/** Connect's entry point to a sink task. It only passes Connect's calls on to a {@link WriteLoop}. */
public final class ChangeTrackingSinkTask extends SinkTask {
    private @Nullable WriteLoop loop;

    @Override
    public String version() {
        return Version.CURRENT;
    }

    @Override
    public void start(Map<String, String> properties) {
        Finding.requireNoProblem(SinkConfig.check(properties).findings());
        ConverterCheck.require(properties);
        loop = new WriteLoop(new SinkConfig(properties), context);
    }

    @Override
    public void open(Collection<TopicPartition> partitions) {
        requireNonNull(loop).open(partitions);
    }

    @Override
    public void put(Collection<SinkRecord> records) {
        requireNonNull(loop).put(records);
    }

    @Override
    public Map<TopicPartition, OffsetAndMetadata> preCommit(Map<TopicPartition, OffsetAndMetadata> consumed) {
        return requireNonNull(loop).committedOffsets(consumed);
    }

    @Override
    public void close(Collection<TopicPartition> partitions) {
        requireNonNull(loop).close(partitions);
    }

    @Override
    public void stop() {
        if (loop != null) {
            loop.stop();
        }
    }
}
