package io.ctsync.stack;

import io.apicurio.registry.resolver.ParsedSchema;
import io.apicurio.registry.resolver.data.Record;
import io.apicurio.registry.resolver.strategy.ArtifactReference;
import io.apicurio.registry.resolver.strategy.ArtifactReferenceResolverStrategy;
import io.apicurio.registry.serde.data.KafkaSerdeMetadata;
import org.apache.avro.Schema;

/**
 * Names subjects as Confluent's strategy of this name does, so that one topic can hold several record types. Apicurio's
 * own counterpart files schemas under groups, which the Confluent-compatible API does not show.
 */
public final class TopicRecordNameStrategy implements ArtifactReferenceResolverStrategy<Schema, Object> {
    @Override
    public ArtifactReference artifactReference(Record<Object> data, ParsedSchema<Schema> schema) {
        String topic = ((KafkaSerdeMetadata) data.metadata()).getTopic();
        return ArtifactReference.builder()
                .artifactId(topic + "-" + schema.getParsedSchema().getFullName())
                .build();
    }
}
