package io.ctsync.common.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.ctsync.common.Digest;

/**
 * The source table of a record.
 *
 * @param server the source connector's topic prefix, which tells equally named databases apart
 */
public record Origin(
        @JsonProperty("server") String server,
        @JsonProperty("database") String database,
        @JsonProperty("name") TableName name) {
    public String id() {
        return Digest.of(32, server, database, name.schema(), name.table());
    }

    @Override
    public String toString() {
        return database + "." + name;
    }
}
