package io.ctsync.common.config;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.errors.ConnectException;

/**
 * Before 4.0, Connect drops a record whose converter throws a retriable error, as Confluent's does while its registry is down
 * (KAFKA-18073). Endless retries are no cure: it still drops the record if the task is stopped meanwhile.
 */
public final class ConverterCheck {
    private static final List<String> KEYS = List.of("key.converter", "value.converter");

    /** The converters that never throw such an error. */
    private static final Pattern SAFE = Pattern.compile("(io\\.ctsync\\.avro|org\\.apache\\.kafka|io\\.apicurio)\\..*");

    /** Confluent Platform 8 is the first with Kafka 4, and marks its versions with a suffix. */
    private static final Pattern MENDED = Pattern.compile("(?:[89]|\\d{2,})\\..*|[4-7]\\.(?!.*-(?:ccs|ce)).*");

    private ConverterCheck() {}

    static boolean dropsRecords(String connectVersion) {
        return !MENDED.matcher(connectVersion).matches();
    }

    /** Every 3.x has this file, whereas the class that reads it is internal, and has moved since. */
    private static boolean workerDropsRecords() {
        try (InputStream file = ConfigDef.class.getResourceAsStream("/kafka/kafka-version.properties")) {
            if (file == null) {
                return false;
            }
            Properties properties = new Properties();
            properties.load(file);
            return dropsRecords(properties.getProperty("version", "").strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** By key, what rules out the converters that a config names, on a worker before 4.0. */
    public static Map<String, String> problemsOnOldWorkers(Map<String, String> properties) {
        Map<String, String> problems = new TreeMap<>();
        for (String key : KEYS) {
            named(properties, key).flatMap(ConverterCheck::problem).ifPresent(problem -> problems.put(key, problem));
        }
        return problems;
    }

    public static void validate(Problems problems, Map<String, String> properties) {
        if (workerDropsRecords()) {
            problemsOnOldWorkers(properties).forEach(problems::add);
        }
    }

    /**
     * For a task, which also judges the worker's own converters.
     *
     * @param workerTaskField where the context of Connect 3.6 to 3.9 keeps the worker's task
     */
    public static void require(Map<String, String> properties, Object context, String workerTaskField) {
        if (workerDropsRecords()) {
            for (String key : KEYS) {
                problem(named(properties, key).orElseGet(() -> inUse(context, workerTaskField, key)))
                        .ifPresent(problem -> {
                            throw new ConnectException(key + ": " + problem);
                        });
            }
        }
    }

    /** An alias doesn't tell whose converter it is. */
    private static Optional<String> named(Map<String, String> properties, String key) {
        return Optional.ofNullable(properties.get(key)).map(String::strip).filter(name -> name.contains("."));
    }

    private static Optional<String> problem(String converter) {
        return SAFE.matcher(converter).matches()
                ? Optional.empty()
                : Optional.of(
                        "Before 4.0, Connect drops records when " + converter
                                + " can't reach its registry. Use io.ctsync.avro.AvroConverter, which reads and writes the same bytes as Confluent's, or upgrade the workers.");
    }

    /** No API tells a task the worker's converters, and these releases of Connect no longer change. */
    private static String inUse(Object context, String workerTaskField, String key) {
        try {
            return field(field(context, workerTaskField), key.replace(".c", "C"))
                    .getClass()
                    .getName();
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw new ConnectException(
                    "Before 4.0, Connect drops records with some converters, and this worker's can't be told. Give "
                            + key + " in the connector's config, with its full class name.",
                    e);
        }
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
