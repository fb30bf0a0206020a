package io.ctsync.sink;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.Version;
import io.ctsync.common.check.Finding;
import io.ctsync.common.config.ConverterCheck;
import io.ctsync.sink.cluster.Cluster;
import io.ctsync.sink.cluster.WorkerCluster;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.runtime.WriteLoop;
import java.util.Collection;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;

/** Connect's entry point to a sink task. It only passes Connect's calls on to a {@link WriteLoop}. */
public final class ChangeTrackingSinkTask extends SinkTask {
    private final BiFunction<SinkConfig, SinkTaskContext, Cluster> clusters;
    private @Nullable WriteLoop loop;

    public ChangeTrackingSinkTask() {
        this(WorkerCluster::new);
    }

    /** For a task that runs outside a worker. */
    public ChangeTrackingSinkTask(BiFunction<SinkConfig, SinkTaskContext, Cluster> clusters) {
        this.clusters = clusters;
    }

    @Override
    public String version() {
        return Version.CURRENT;
    }

    @Override
    public void start(Map<String, String> properties) {
        Finding.requireNoProblem(SinkConfig.check(properties).findings());
        ConverterCheck.require(properties);
        SinkConfig config = new SinkConfig(properties);
        loop = new WriteLoop(config, context, clusters.apply(config, context));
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
