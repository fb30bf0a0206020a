package io.ctsync.e2e.demo;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.ctsync.testkit.JdbcUrl;
import io.ctsync.testkit.Project;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** A file of config-examples/, in the shape that Connect's REST API takes. */
public record ExampleConfig(String name, Map<String, String> config) {
    public static ExampleConfig read(String file) {
        try {
            return new ObjectMapper()
                    .readValue(
                            Project.root()
                                    .resolve("config-examples")
                                    .resolve(file)
                                    .toFile(),
                            ExampleConfig.class);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Replaces the three connection settings and the registry's URL, and nothing else. */
    public Map<String, String> connectingTo(JdbcUrl url, String registry) {
        Map<String, String> replaced = new LinkedHashMap<>(config);
        replaced.put("connection.url", url.withoutCredentials().text());
        // A URL without credentials, as for integrated authentication, leaves the keys out.
        replaced.compute("connection.user", (key, example) -> url.user().orElse(null));
        replaced.compute("connection.password", (key, example) -> url.password().orElse(null));
        replaced.replaceAll((key, example) -> key.endsWith(".schema.registry.url") ? registry : example);
        return replaced;
    }
}
