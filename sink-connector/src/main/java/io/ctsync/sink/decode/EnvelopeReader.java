package io.ctsync.sink.decode;

import io.ctsync.common.wire.Envelope;
import io.ctsync.common.wire.SourceBlockReader;
import java.util.Objects;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Reads the envelopes of one schema. It looks each field up once. */
final class EnvelopeReader {
    private final Field before;
    private final Field after;
    private final Field op;
    private final Field source;
    private final SourceBlockReader sources;

    EnvelopeReader(Schema schema) {
        this.before = schema.field(Envelope.BEFORE);
        this.after = schema.field(Envelope.AFTER);
        this.op = schema.field(Envelope.OP);
        this.source = schema.field(Envelope.SOURCE);
        this.sources = new SourceBlockReader(source.schema());
    }

    SourceBlockReader.Source source(Struct envelope) {
        return sources.read((Struct) envelope.get(source));
    }

    String op(Struct envelope) {
        return Objects.toString(envelope.get(op));
    }

    @Nullable
    Struct row(Struct envelope, boolean delete) {
        return (Struct) envelope.get(delete ? before : after);
    }
}
