package io.ctsync.e2e.release;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.apicurio.registry.utils.converter.avro.AvroData;
import io.ctsync.e2e.harness.Topics;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Keeps a scenario's records in Avro's JSON encoding, which is as exact as the binary one. A record names its schemas
 * by their line in the schema file.
 */
final class RecordFiles {
    static final String RECORDS = "records.jsonl";
    static final String SCHEMAS = "schemas.jsonl";

    private final AvroData avro = new AvroData(1000);
    private final List<org.apache.avro.Schema> schemas = new ArrayList<>();
    private final List<String> lines = new ArrayList<>();

    static RecordFiles read(Scenario scenario, UnaryOperator<String> translation) {
        RecordFiles files = new RecordFiles();
        scenario.read(SCHEMAS)
                .lines()
                .forEach(line -> files.schemas.add(new org.apache.avro.Schema.Parser().parse(line)));
        scenario.read(RECORDS).lines().map(translation).forEach(files.lines::add);
        return files;
    }

    void write(Scenario scenario) throws IOException {
        scenario.write(
                SCHEMAS,
                String.join("\n", schemas.stream().map(Object::toString).toList()));
        scenario.write(RECORDS, String.join("\n", lines));
    }

    void add(SourceRecord sent, SinkRecord received) {
        ObjectNode line = Scenario.JSON
                .createObjectNode()
                .put("topic", sent.topic())
                .put("partition", received.kafkaPartition())
                .put("offset", received.kafkaOffset())
                .put("hashed", sent.kafkaPartition() == null);
        encode(line, "key", sent.keySchema(), sent.key());
        encode(line, "value", sent.valueSchema(), sent.value());
        ObjectNode headers = line.putObject("headers");
        sent.headers().forEach(header -> headers.put(header.key(), (String) header.value()));
        lines.add(line.toString());
    }

    /** Sends records until the topics have so many. That also registers the schemas that later ones must fit. */
    void fill(Topics topics, int count) {
        for (String text : lines.subList(topics.all().size(), count)) {
            JsonNode line = Scenario.parse(text, JsonNode.class);
            SchemaAndValue key = decode(line, "key");
            SchemaAndValue value = decode(line, "value");
            ConnectHeaders headers = new ConnectHeaders();
            line.get("headers")
                    .fieldNames()
                    .forEachRemaining(name -> headers.addString(
                            name, line.get("headers").get(name).asText()));
            int partition = line.get("partition").asInt();
            RecordMetadata placed = topics.append(new SourceRecord(
                    null,
                    null,
                    line.get("topic").asText(),
                    line.get("hashed").asBoolean() ? null : partition,
                    key.schema(),
                    key.value(),
                    value.schema(),
                    value.value(),
                    null,
                    headers));
            assertThat(placed.partition() + "@" + placed.offset())
                    .as("the place that the sink's stored offsets assume for %s", text)
                    .isEqualTo(partition + "@" + line.get("offset"));
        }
    }

    private void encode(ObjectNode line, String part, Schema schema, Object value) {
        if (schema == null) {
            line.putNull(part);
            return;
        }
        org.apache.avro.Schema written = avro.fromConnectSchema(schema);
        if (!schemas.contains(written)) {
            schemas.add(written);
        }
        try {
            ByteArrayOutputStream json = new ByteArrayOutputStream();
            Encoder encoder = EncoderFactory.get().jsonEncoder(written, json);
            new GenericDatumWriter<>(written).write(avro.fromConnectData(schema, value), encoder);
            encoder.flush();
            line.put(part + "Schema", schemas.indexOf(written) + 1)
                    .set(part, Scenario.parse(json.toString(StandardCharsets.UTF_8), JsonNode.class));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private SchemaAndValue decode(JsonNode line, String part) {
        if (!line.has(part + "Schema")) {
            return SchemaAndValue.NULL;
        }
        org.apache.avro.Schema schema = schemas.get(line.get(part + "Schema").asInt() - 1);
        try {
            Object datum = new GenericDatumReader<>(schema)
                    .read(
                            null,
                            DecoderFactory.get()
                                    .jsonDecoder(schema, line.get(part).toString()));
            return avro.toConnectData(schema, datum);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
