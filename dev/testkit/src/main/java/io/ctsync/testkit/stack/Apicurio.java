package io.ctsync.testkit.stack;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Apicurio's Avro converter, which the stack's worker has as a peer for tests and benchmarks. */
public final class Apicurio {
    public static final String CONVERTER = "io.apicurio.registry.utils.converter.AvroConverter";

    private Apicurio() {}

    /** The options that make it use Confluent's wire format. */
    public static Map<String, String> options(Stack stack) {
        return Map.of(
                "apicurio.registry.url", stack.apicurioApi(),
                "apicurio.registry.as-confluent", "true",
                "apicurio.registry.headers.enabled", "false",
                "apicurio.registry.use-id", "contentId",
                "apicurio.registry.auto-register", "true");
    }

    /** What a connector's configuration needs to use it for keys and values. */
    public static Map<String, String> forConnector(Stack stack) {
        Map<String, String> config = new HashMap<>();
        for (String converter : List.of("key.converter", "value.converter")) {
            config.put(converter, CONVERTER);
            options(stack).forEach((key, value) -> config.put(converter + "." + key, value));
        }
        return config;
    }
}
