package io.ctsync.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.apicurio.registry.utils.converter.avro.AvroData;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;

/** Takes Connect data through Avro's bytes and schema text, and holds each subject to BACKWARD compatibility. */
final class AvroWire {
    record Sent(byte[] bytes, SchemaAndValue received) {}

    private final AvroData writing = new AvroData(1000);
    private final AvroData reading = new AvroData(1000);
    private final Map<Schema, org.apache.avro.Schema> parsed = new IdentityHashMap<>();
    private final Map<String, List<org.apache.avro.Schema>> subjects = new HashMap<>();

    Sent send(String subject, Schema schema, Object value) {
        if (schema == null) {
            return new Sent(new byte[0], SchemaAndValue.NULL);
        }
        var written = writing.fromConnectSchema(schema);
        var registered = parsed.computeIfAbsent(schema, unused -> register(subject, written.toString()));
        try {
            var bytes = new ByteArrayOutputStream();
            new GenericDatumWriter<>(written)
                    .write(
                            writing.fromConnectData(schema, value),
                            EncoderFactory.get().directBinaryEncoder(bytes, null));
            Object read = new GenericDatumReader<>(registered)
                    .read(null, DecoderFactory.get().binaryDecoder(bytes.toByteArray(), null));
            return new Sent(bytes.toByteArray(), reading.toConnectData(registered, read));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    int versions(String subject) {
        return subjects.get(subject).size();
    }

    private org.apache.avro.Schema register(String subject, String text) {
        var schema = new org.apache.avro.Schema.Parser().parse(text);
        var versions = subjects.computeIfAbsent(subject, unused -> new ArrayList<>());
        if (versions.stream().noneMatch(known -> known.toString().equals(schema.toString()))) {
            if (!versions.isEmpty()) {
                assertThat(SchemaCompatibility.checkReaderWriterCompatibility(schema, versions.get(versions.size() - 1))
                                .getResult()
                                .getIncompatibilities())
                        .as("BACKWARD compatibility of %s", subject)
                        .isEmpty();
            }
            versions.add(schema);
        }
        return schema;
    }
}
