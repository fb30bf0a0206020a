package io.ctsync.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.connector.Connector;

/** A connector's answer to Connect's validate call. */
final class Validation {
    private Map<String, String> accepted;
    private boolean skipsNext;

    /** Connect validates a config when it is posted, and not when a task starts again. */
    void requireAccepted(Connector connector, Map<String, String> config) {
        if (!skipsNext && !config.equals(accepted)) {
            assertThat(errors(connector, config)).as("Connect's validation").isEmpty();
        }
        accepted = Map.copyOf(config);
        skipsNext = false;
    }

    void skipNext() {
        skipsNext = true;
    }

    static Map<String, List<String>> errors(Connector connector, Map<String, String> config) {
        return connector.validate(config).configValues().stream()
                .filter(value -> !value.errorMessages().isEmpty())
                .collect(Collectors.toMap(ConfigValue::name, ConfigValue::errorMessages));
    }
}
