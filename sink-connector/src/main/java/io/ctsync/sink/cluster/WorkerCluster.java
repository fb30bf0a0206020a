package io.ctsync.sink.cluster;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.Deadline;
import io.ctsync.common.config.SignalTopic;
import io.ctsync.common.monitor.LogThrottle;
import io.ctsync.common.wire.CopyRequest;
import io.ctsync.sink.config.SinkConfig;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.connect.sink.SinkTaskContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks the brokers that the worker's consumer reads from, with that consumer's rights. */
public final class WorkerCluster implements Cluster {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerCluster.class);
    private static final int TIMEOUT_MS = 15_000;

    /** Kafka's default, which stands in where the consumer may not read a topic's settings. */
    private static final long USUAL_TOMBSTONE_MS = Duration.ofDays(1).toMillis();

    private final SinkConfig config;
    private final LogThrottle logThrottle = new LogThrottle();
    private final Map<String, Long> tombstoneMs = new HashMap<>();
    private final Deadline settingsExpire = Deadline.in(Duration.ofMinutes(1));
    private @Nullable WorkerInternals worker;
    private @Nullable Admin admin;

    public WorkerCluster(SinkConfig config, SinkTaskContext context) {
        this.config = config;
        try {
            worker = WorkerInternals.of(context, config);
            admin = Admin.create(worker.clientSettings());
        } catch (ReflectiveOperationException | RuntimeException e) {
            warnOfBlindness(e);
        }
    }

    @Override
    public Set<String> topics() {
        return admin == null
                ? Set.of()
                : answer(admin.listTopics(new ListTopicsOptions().timeoutMs(TIMEOUT_MS))
                                .names())
                        .orElse(Set.of());
    }

    @Override
    public Map<String, Topic> describe(Set<String> topics) {
        Map<String, TopicDescription> found = descriptions(topics);
        readSettings(found.keySet());
        Map<String, Topic> described = new HashMap<>();
        found.forEach((name, topic) -> described.put(
                name,
                new Topic(
                        topic.topicId() == null || topic.topicId().equals(Uuid.ZERO_UUID)
                                ? ""
                                : topic.topicId().toString(),
                        topic.partitions().size(),
                        tombstoneMs.getOrDefault(name, USUAL_TOMBSTONE_MS))));
        return described;
    }

    @Override
    public Map<TopicPartition, Long> starts(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.earliest());
    }

    @Override
    public Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest());
    }

    @Override
    public OptionalLong position(TopicPartition partition) {
        try {
            return worker == null
                    ? OptionalLong.empty()
                    : OptionalLong.of(worker.consumer().position(partition, Duration.ZERO));
        } catch (KafkaException | IllegalStateException e) {
            // The consumer is still looking for its place, or is losing the partition.
            return OptionalLong.empty();
        }
    }

    @Override
    public void send(String topicPrefix, CopyRequest request) {
        SignalTopic.of(config).orElseThrow().send(topicPrefix, request);
    }

    @Override
    public long nowMs() {
        return System.currentTimeMillis();
    }

    @Override
    public void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }

    private Map<String, TopicDescription> descriptions(Set<String> topics) {
        Map<String, TopicDescription> found = new HashMap<>();
        if (admin != null && !topics.isEmpty()) {
            admin.describeTopics(topics, new DescribeTopicsOptions().timeoutMs(TIMEOUT_MS))
                    .topicNameValues()
                    .forEach((name, future) -> answer(future).ifPresent(topic -> found.put(name, topic)));
        }
        return found;
    }

    private void readSettings(Set<String> topics) {
        if (settingsExpire.hasPassed()) {
            tombstoneMs.clear();
            settingsExpire.restart();
        }
        List<ConfigResource> unread = topics.stream()
                .filter(topic -> !tombstoneMs.containsKey(topic))
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        if (!unread.isEmpty()) {
            requireNonNull(admin)
                    .describeConfigs(unread, new DescribeConfigsOptions().timeoutMs(TIMEOUT_MS))
                    .values()
                    .forEach((topic, future) -> tombstoneMs.put(
                            topic.name(),
                            answer(future.thenApply(WorkerCluster::tombstoneMs), denied -> {})
                                    .orElse(USUAL_TOMBSTONE_MS)));
        }
    }

    private static long tombstoneMs(Config settings) {
        ConfigEntry policy = settings.get(TopicConfig.CLEANUP_POLICY_CONFIG);
        return policy.value().contains(TopicConfig.CLEANUP_POLICY_COMPACT)
                ? Long.parseLong(
                        settings.get(TopicConfig.DELETE_RETENTION_MS_CONFIG).value())
                : Topic.FOR_EVER;
    }

    /** It asks only about partitions that exist, since the client would wait for the others until its time is up. */
    private Map<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, OffsetSpec which) {
        Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
        descriptions(partitions.stream().map(TopicPartition::topic).collect(Collectors.toSet()))
                .forEach((name, topic) -> topic.partitions()
                        .forEach(info -> asked.put(new TopicPartition(name, info.partition()), which)));
        asked.keySet().retainAll(Set.copyOf(partitions));
        Map<TopicPartition, Long> offsets = new HashMap<>();
        if (!asked.isEmpty()) {
            ListOffsetsResult result =
                    requireNonNull(admin).listOffsets(asked, new ListOffsetsOptions().timeoutMs(TIMEOUT_MS));
            asked.keySet()
                    .forEach(partition -> answer(result.partitionResult(partition))
                            .ifPresent(found -> offsets.put(partition, found.offset())));
        }
        return offsets;
    }

    private <T> Optional<T> answer(KafkaFuture<T> future) {
        return answer(future, this::warnOfBlindness);
    }

    private static <T> Optional<T> answer(KafkaFuture<T> future, Consumer<Throwable> refusal) {
        try {
            return Optional.of(future.get());
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            if (cause instanceof UnknownTopicOrPartitionException) {
                return Optional.empty();
            } else if (cause instanceof RetriableException passing) {
                throw passing;
            }
            refusal.accept(cause);
            return Optional.empty();
        }
    }

    private void warnOfBlindness(Throwable cause) {
        if (logThrottle.isNews(cause.getClass())) {
            LOG.warn(
                    "The sink can't ask Kafka about its topics, so only a verification would show that records expired: {}",
                    cause.toString());
        }
    }
}
