package io.ctsync.common.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConverterCheckTest {
    @ParameterizedTest
    @CsvSource({
        "3.6.2, true",
        "3.9.2, true",
        "7.9.9-ccs, true",
        "7.6.1-ce, true",
        "unknown, true",
        "4.0.0, false",
        "4.4.0, false",
        "8.0.0-ccs, false",
        "10.1.0, false"
    })
    void connectDropsRecordsBeforeVersion4(String version, boolean drops) {
        assertThat(ConverterCheck.dropsRecords(version)).isEqualTo(drops);
    }

    /** This module is built against Connect 3.6. */
    @Test
    void aTaskOnSuchAWorkerRefusesConfluentsConverterAndOneThatItCannotTell() {
        Map<String, String> ours = Map.of(
                "key.converter",
                "io.ctsync.avro.AvroConverter",
                "value.converter",
                "org.apache.kafka.connect.json.JsonConverter");
        Map<String, String> confluents =
                Map.of("key.converter", "io.confluent.connect.avro.AvroConverter", "errors.retry.timeout", "-1");

        assertThatCode(() -> ConverterCheck.require(ours)).doesNotThrowAnyException();
        assertThatThrownBy(() -> ConverterCheck.require(confluents))
                .hasMessageContainingAll("key.converter", "io.confluent", "Use io.ctsync.avro.AvroConverter");
        assertThatThrownBy(() -> ConverterCheck.require(Map.of()))
                .hasMessageContaining("Give key.converter in the connector's config");
    }

    @Test
    void theWorkersDefaultsAreReadFromItsPropertiesFile(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("worker.properties"),
                "key.converter=io.ctsync.avro.AvroConverter\nvalue.converter = io.confluent.connect.avro.AvroConverter\n");
        Properties worker = ConverterCheck.workerProperties(
                "org.apache.kafka.connect.cli.ConnectStandalone " + file + " source.json");

        assertThat(ConverterCheck.problems(Map.of(), worker)).containsOnlyKeys("value.converter");
        assertThat(ConverterCheck.problems(Map.of("value.converter", "JsonConverter"), worker))
                .isEmpty();
        assertThat(ConverterCheck.problems(Map.of("value.converter", "AvroConverter"), worker)
                        .get("value.converter"))
                .contains("full class name");
    }
}
