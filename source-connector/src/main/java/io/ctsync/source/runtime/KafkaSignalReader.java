package io.ctsync.source.runtime;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.Backoff;
import io.ctsync.common.Deadline;
import io.ctsync.common.Json;
import io.ctsync.common.config.SignalTopic;
import io.ctsync.common.monitor.Outage;
import io.ctsync.common.wire.CopyRequest;
import io.ctsync.source.table.Signal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the signal topic on a thread of its own, so that a broker which doesn't answer holds up no table. */
public final class KafkaSignalReader implements SignalReader {
    private static final Logger LOG = LoggerFactory.getLogger(KafkaSignalReader.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(15);
    private static final Duration RETENTION = Duration.ofDays(7);

    private final Map<String, Object> settings = new HashMap<>();
    private final TopicPartition partition;
    private final Outage outage;
    private final BlockingQueue<Signal> signals = new LinkedBlockingQueue<>();
    private final CountDownLatch firstAttempt = new CountDownLatch(1);
    private final Backoff backoff = new Backoff();
    private final Thread thread = new Thread(this::run, "ctsync-signals");
    private final CountDownLatch closed = new CountDownLatch(1);

    private KafkaSignalReader(SignalTopic client, String topic, Outage outage) {
        this.partition = new TopicPartition(topic, 0);
        this.outage = outage;
        settings.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) TIMEOUT.toMillis());
        settings.put(ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) TIMEOUT.toMillis());
        settings.putAll(client.client());
    }

    public static SignalReader open(SignalTopic client, String topic, Outage outage) {
        KafkaSignalReader reader = new KafkaSignalReader(client, topic, outage);
        reader.thread.setDaemon(true);
        reader.thread.start();
        return reader;
    }

    @Override
    public List<Signal> read() throws InterruptedException {
        firstAttempt.await();
        List<Signal> taken = new ArrayList<>();
        signals.drainTo(taken);
        return taken;
    }

    @Override
    public void close() {
        closed.countDown();
        thread.interrupt();
    }

    private boolean isOpen() {
        return closed.getCount() > 0;
    }

    private void run() {
        try {
            while (isOpen()) {
                try (Consumer<String, String> consumer = newConsumer()) {
                    follow(consumer);
                } catch (RuntimeException | ExecutionException | LinkageError e) {
                    if (isOpen()) {
                        outage.failed(describe(e) + " No request for a copy arrives meanwhile. Check "
                                + SignalTopic.SERVERS + ", the other signal.kafka.* keys, and the right to read "
                                + partition.topic() + ".");
                        firstAttempt.countDown();
                        closed.await(backoff.nextMs(), TimeUnit.MILLISECONDS);
                    }
                }
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        } finally {
            firstAttempt.countDown();
        }
    }

    private Consumer<String, String> newConsumer() {
        Map<String, Object> own = new HashMap<>(settings);
        own.remove(ConsumerConfig.GROUP_ID_CONFIG);
        own.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        own.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        // The broker would create the topic with its own defaults.
        own.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        return new KafkaConsumer<>(own, new StringDeserializer(), new StringDeserializer());
    }

    private void follow(Consumer<String, String> consumer) throws ExecutionException, InterruptedException {
        if (consumer.partitionsFor(partition.topic()).isEmpty()) {
            createTopic();
        }
        consumer.assign(List.of(partition));
        signals.addAll(readToEnd(consumer, false));
        firstAttempt.countDown();
        outage.ended();
        backoff.reset();
        while (isOpen()) {
            Deadline probe = Deadline.in(TIMEOUT);
            while (!probe.hasPassed()) {
                signals.addAll(poll(consumer, true));
            }
            // A poll is silent about a broker or a topic that has gone, and asking for the end is not.
            signals.addAll(readToEnd(consumer, true));
        }
    }

    private List<Signal> readToEnd(Consumer<String, String> consumer, boolean live) {
        long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
        Deadline deadline = Deadline.in(TIMEOUT);
        List<Signal> found = new ArrayList<>();
        while (consumer.position(partition) < end) {
            if (deadline.hasPassed()) {
                throw new TimeoutException("The topic's records didn't arrive in time.");
            }
            found.addAll(poll(consumer, live));
        }
        return found;
    }

    private List<Signal> poll(Consumer<String, String> consumer, boolean live) {
        List<Signal> found = new ArrayList<>();
        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofSeconds(1))) {
            parse(record.value())
                    .ifPresentOrElse(
                            request -> found.add(new Signal(request, record.timestamp(), live)),
                            () -> LOG.warn(
                                    "The record at offset {} of {} is no request for a copy, and is passed over.",
                                    record.offset(),
                                    partition.topic()));
        }
        return found;
    }

    private static Optional<CopyRequest> parse(@Nullable String json) {
        try {
            return Optional.ofNullable(json)
                    .map(text -> Json.read(text, CopyRequest.class))
                    .filter(request -> Stream.of(request.database(), request.tables(), request.publication())
                            .allMatch(Objects::nonNull));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private void createTopic() throws ExecutionException, InterruptedException {
        NewTopic topic = new NewTopic(partition.topic(), Optional.of(1), Optional.empty())
                .configs(Map.of(
                        TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG,
                        "LogAppendTime",
                        TopicConfig.CLEANUP_POLICY_CONFIG,
                        TopicConfig.CLEANUP_POLICY_DELETE,
                        TopicConfig.RETENTION_MS_CONFIG,
                        Long.toString(RETENTION.toMillis())));
        try (Admin admin = Admin.create(settings)) {
            admin.createTopics(List.of(topic)).all().get();
        } catch (ExecutionException e) {
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
    }

    /** Only Kafka's own exceptions are quoted, since the parser of sasl.jaas.config repeats pieces of it. */
    private static String describe(Throwable error) {
        Throwable cause = Objects.requireNonNullElse(error.getCause(), error);
        return cause instanceof KafkaException
                ? Objects.toString(cause.getMessage(), "").replaceFirst("\\.?$", ".")
                : "The client refused its settings with " + cause.getClass().getSimpleName() + ".";
    }
}
