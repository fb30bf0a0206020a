package io.ctsync.e2e.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.sink.config.SinkConfig;
import io.ctsync.source.config.SourceConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.junit.jupiter.api.Test;

/** Holds the manual's option tables against the ConfigDefs, and with -Ddocs.update writes them. */
class OptionTablesTest {
    private static final Path PAGE = Path.of(System.getProperty("ctsync.root"), "docs", "configuration.md");
    private static final String END = "<!-- end of options -->";

    @Test
    void theTablesAreCurrent() throws IOException {
        String current =
                withTable(Files.readString(PAGE), "source", SourceConfig.definition(), SourceConfig.namedOptions());
        current = withTable(current, "sink", SinkConfig.definition());
        if (Boolean.getBoolean("docs.update")) {
            Files.writeString(PAGE, current);
        }
        assertThat(Files.readString(PAGE))
                .as("Edit the ConfigDef rather than the table, and run this test with -Ddocs.update")
                .isEqualTo(current);
    }

    private static String withTable(String page, String name, ConfigDef... definitions) {
        String start = "<!-- options: " + name + " -->";
        assertThat(page).containsSubsequence(start, END);
        int from = page.indexOf(start) + start.length();
        return page.substring(0, from)
                + "\n\n| Option | Default | Meaning |\n|---|---|---|\n"
                + Stream.of(definitions)
                        .flatMap(definition -> definition.configKeys().values().stream())
                        .map(key -> "| `" + key.name + "` | " + defaultOf(key) + " | "
                                + key.documentation.replace("|", "\\|") + " |\n")
                        .collect(joining())
                + "\n"
                + page.substring(page.indexOf(END, from));
    }

    private static String defaultOf(ConfigDef.ConfigKey key) {
        if (!key.hasDefault()) {
            return "required";
        }
        String value = Objects.toString(ConfigDef.convertToString(key.defaultValue, key.type), "");
        return value.isEmpty() ? "empty" : "`" + value + "`";
    }
}
