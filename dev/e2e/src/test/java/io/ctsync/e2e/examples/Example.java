package io.ctsync.e2e.examples;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.ctsync.testkit.Project;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A connector's config in a shipped file: JSON in either REST shape, Strimzi's YAML, or properties. */
record Example(Path file, Map<String, String> config) {
    private static final Pattern MENTIONS_A_CONNECTOR =
            Pattern.compile("connector\\.class|KafkaConnector|ChangeTracking\\w+Connector");

    /** Goes by content, so that no name or format lets an example escape. */
    static List<Example> in(String folder) throws IOException {
        List<Example> examples = new ArrayList<>();
        for (Path file : files(folder)) {
            String name = file.toString();
            String text = text(file);
            if (!name.endsWith(".md") && MENTIONS_A_CONNECTOR.matcher(text).find()) {
                List<Map<String, String>> configs =
                        name.endsWith(".properties") ? List.of(properties(text)) : documents(text);
                if (configs.isEmpty()) {
                    throw new IllegalStateException(file + " mentions a connector, but has no config of a known shape");
                }
                configs.forEach(config -> examples.add(new Example(file, config)));
            }
        }
        return examples;
    }

    static List<Path> files(String folder) throws IOException {
        try (Stream<Path> paths = Files.walk(Project.root().resolve(folder))) {
            // A .env is the user's own.
            return paths.filter(path -> Files.isRegularFile(path) && !path.endsWith(".env"))
                    .sorted()
                    .toList();
        }
    }

    static String text(Path file) throws IOException {
        return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }

    private static Map<String, String> properties(String text) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(text));
        Map<String, String> config = new TreeMap<>();
        properties.stringPropertyNames().forEach(key -> config.put(key, properties.getProperty(key)));
        return config;
    }

    private static List<Map<String, String>> documents(String text) throws IOException {
        // YAML would take JSON that Connect refuses.
        ObjectMapper mapper = text.stripLeading().startsWith("{") ? new ObjectMapper() : new YAMLMapper();
        try (MappingIterator<JsonNode> documents =
                mapper.readerFor(JsonNode.class).readValues(text)) {
            return documents.readAll().stream()
                    .map(Example::connectorConfig)
                    .filter(config -> config.containsKey("connector.class"))
                    .toList();
        }
    }

    private static Map<String, String> connectorConfig(JsonNode document) {
        if (document.path("kind").asText().equals("KafkaConnector")) {
            JsonNode spec = document.path("spec");
            Map<String, String> config = strings(spec.path("config"));
            config.put("name", document.at("/metadata/name").asText());
            config.put("connector.class", spec.path("class").asText());
            config.put("tasks.max", spec.path("tasksMax").asText("1"));
            return config;
        }
        Map<String, String> config = strings(document.has("config") ? document.get("config") : document);
        config.putIfAbsent("name", document.path("name").asText("example"));
        return config;
    }

    private static Map<String, String> strings(JsonNode object) {
        Map<String, String> strings = new TreeMap<>();
        object.properties()
                .forEach(entry -> strings.put(entry.getKey(), entry.getValue().asText()));
        return strings;
    }

    @Override
    public String toString() {
        return Project.root().relativize(file) + ": " + config.get("name");
    }
}
