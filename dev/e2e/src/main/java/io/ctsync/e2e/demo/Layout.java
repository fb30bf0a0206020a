package io.ctsync.e2e.demo;

import io.ctsync.testkit.JdbcUrl;
import java.util.Map;

/** The source's topic.layout. */
public enum Layout {
    PUBLICATION,
    TABLE;

    String exampleFile() {
        return this == PUBLICATION ? "source-publication.json" : "source.json";
    }

    /** The example's settings, for that database. */
    public Map<String, String> sourceConfig(JdbcUrl url, String registry) {
        return ExampleConfig.read(exampleFile()).connectingTo(url, registry);
    }

    /** A verification reads every row, so the example asks for one more rarely than a demo can wait. */
    Map<String, String> overrides() {
        return this == PUBLICATION ? Map.of("verification.interval.ms", "3000") : Map.of();
    }
}
