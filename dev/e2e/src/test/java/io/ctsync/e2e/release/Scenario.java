package io.ctsync.e2e.release;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import io.ctsync.e2e.harness.Destination;
import io.ctsync.testkit.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * One folder of golden files. It has the source's statements (source.sql), writes to make after the upgrade
 * (later.sql), the topics' content, and a folder per stage with a stage.json and a script per destination.
 */
record Scenario(Path folder) {
    static final Path ROOT = Project.root().resolve("dev/e2e/src/test/resources/golden");
    static final String SOURCE = "source.sql";
    static final String LATER = "later.sql";

    /** Connect's offset store also gives every whole number back as a long. */
    static final ObjectMapper JSON = new ObjectMapper()
            .enable(DeserializationFeature.USE_LONG_FOR_INTS)
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS);

    /** Those of every format version. */
    static Stream<Scenario> all() {
        return folders(ROOT).stream()
                .flatMap(version -> folders(version).stream())
                .map(Scenario::new);
    }

    static List<String> batches(String script) {
        return Arrays.stream(script.split("(?m)^GO$"))
                .map(String::strip)
                .filter(batch -> !batch.isEmpty())
                .toList();
    }

    static String dumpFile(String stage, Destination destination) {
        return stage + "/" + destination.name().toLowerCase(Locale.ROOT) + ".sql";
    }

    static <T> T parse(String json, Class<T> type) {
        try {
            return JSON.readValue(json, type);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** In the order in which they were recorded. */
    List<String> stages() {
        return folders(folder).stream()
                .map(stage -> stage.getFileName().toString())
                .toList();
    }

    Stage stage(String name) {
        return parse(read(name + "/stage.json"), Stage.class);
    }

    String dump(String stage, Destination destination) {
        return read(dumpFile(stage, destination));
    }

    String read(String file) {
        try {
            return Files.readString(folder.resolve(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void write(String file, String text) throws IOException {
        Files.createDirectories(folder.resolve(file).getParent());
        Files.writeString(folder.resolve(file), text.stripTrailing() + "\n");
    }

    @Override
    public String toString() {
        return ROOT.relativize(folder).toString();
    }

    private static List<Path> folders(Path parent) {
        try (Stream<Path> children = Files.list(parent)) {
            return children.filter(Files::isDirectory).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
