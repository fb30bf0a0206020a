package io.ctsync.sink.cluster;

import io.ctsync.sink.config.SinkConfig;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.sink.SinkTaskContext;

/**
 * A task's consumer, and the settings that the worker gave it. Connect's API offers neither, and without them records
 * can expire unseen. The fields are the same from Connect 3.6 to 4.x.
 */
record WorkerInternals(Consumer<?, ?> consumer, Map<String, Object> clientSettings) {
    static WorkerInternals of(SinkTaskContext context, SinkConfig config) throws ReflectiveOperationException {
        AbstractConfig worker = (AbstractConfig) field(field(context, "sinkTask"), "workerConfig");
        Map<String, Object> settings = new HashMap<>();
        settings.put(
                AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, worker.getList(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG));
        settings.putAll(worker.originalsWithPrefix("consumer."));
        settings.putAll(config.originalsWithPrefix("consumer.override."));
        // The client would otherwise take the consumer's name in JMX.
        settings.remove(AdminClientConfig.CLIENT_ID_CONFIG);
        return new WorkerInternals((Consumer<?, ?>) field(context, "consumer"), settings);
    }

    /** The settings may hold a password. */
    @Override
    public String toString() {
        return "WorkerInternals";
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    return field.get(owner);
                }
            }
        }
        throw new NoSuchFieldException(name);
    }
}
