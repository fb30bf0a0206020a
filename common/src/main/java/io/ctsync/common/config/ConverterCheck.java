package io.ctsync.common.config;

import io.ctsync.common.check.Finding;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;

/**
 * Before 4.0, Connect drops a record whose converter throws a retriable error, as Confluent's does while its registry is down
 * (KAFKA-18073). Endless retries are no cure: it still drops the record if the task is stopped meanwhile.
 */
public final class ConverterCheck {
    private static final List<String> KEYS = List.of("key.converter", "value.converter");

    /** The converters that never throw such an error. */
    private static final Pattern SAFE = Pattern.compile("(io\\.ctsync\\.avro|org\\.apache\\.kafka|io\\.apicurio)\\..*");

    private static final Pattern SAFE_ALIAS = Pattern.compile("(Json|String|ByteArray)(Converter)?");

    /** Both of Connect's launchers take the worker's properties file first. */
    private static final Pattern WORKER_COMMAND = Pattern.compile("\\S*\\.Connect(?:Distributed|Standalone) (\\S+).*");

    /** Confluent Platform 8 is the first with Kafka 4, and marks its versions with a suffix. */
    private static final Pattern MENDED = Pattern.compile("(?:[89]|\\d{2,})\\..*|[4-7]\\.(?!.*-(?:ccs|ce)).*");

    private ConverterCheck() {}

    static boolean dropsRecords(String connectVersion) {
        return !MENDED.matcher(connectVersion).matches();
    }

    /** Warnings for the converters that a config names, for where the workers' version isn't known. */
    public static List<Finding> onOldWorkers(Map<String, String> properties) {
        return problems(properties, new Properties()).entrySet().stream()
                .filter(problem -> properties.containsKey(problem.getKey()))
                .map(problem -> Finding.Code.MAY_LOSE.at(problem.getKey(), problem.getValue()))
                .toList();
    }

    /** Refuses such a converter in a task, since Connect can start one with a config that it never validated. */
    public static void require(Map<String, String> properties) {
        Finding.requireNoProblem(onThisWorker(properties));
    }

    static List<Finding> onThisWorker(Map<String, String> properties) {
        return !workerDropsRecords()
                ? List.of()
                : problems(properties, workerProperties(System.getProperty("sun.java.command", ""))).entrySet().stream()
                        .map(problem -> Finding.invalidOption(problem.getKey(), problem.getValue()))
                        .toList();
    }

    static Map<String, String> problems(Map<String, String> properties, Properties worker) {
        Map<String, String> problems = new TreeMap<>();
        for (String key : KEYS) {
            String converter = Objects.requireNonNullElse(properties.get(key), worker.getProperty(key, ""))
                    .strip();
            if (SAFE.matcher(converter).matches()
                    || SAFE_ALIAS.matcher(converter).matches()) {
                continue;
            }
            problems.put(
                    key,
                    converter.contains(".")
                            ? "Before 4.0, Connect drops records when " + converter
                                    + " can't reach its registry. Use io.ctsync.avro.AvroConverter, which reads and writes the same bytes as Confluent's, or upgrade the workers."
                            : "Before 4.0, Connect drops records with some converters, and which one this is can't be told. Give "
                                    + key + " in the connector's config, with its full class name.");
        }
        return problems;
    }

    /** No API tells a connector the worker's default converters. Empty where the worker was started in some other way. */
    static Properties workerProperties(String javaCommand) {
        Matcher command = WORKER_COMMAND.matcher(javaCommand);
        try {
            return command.matches() ? load(new FileInputStream(command.group(1))) : new Properties();
        } catch (IOException e) {
            return new Properties();
        }
    }

    /** Every 3.x has this file, whereas the class that reads it is internal, and has moved since. */
    private static boolean workerDropsRecords() {
        InputStream file = ConfigDef.class.getResourceAsStream("/kafka/kafka-version.properties");
        try {
            return file != null
                    && dropsRecords(load(file).getProperty("version", "").strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Properties load(InputStream file) throws IOException {
        try (file) {
            Properties properties = new Properties();
            properties.load(file);
            return properties;
        }
    }
}
