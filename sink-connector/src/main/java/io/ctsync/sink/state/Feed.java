package io.ctsync.sink.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.schema.Binding;

/** One source table on its way into one destination table. */
public record Feed(
        @JsonProperty("table") TableName table,
        @JsonProperty("origin") Origin origin) {
    public static Feed of(Binding binding) {
        return new Feed(binding.table(), binding.origin());
    }

    /** Records without a version belong to no generation, so they count as a source of their own. */
    public Feed unversioned() {
        return new Feed(table, new Origin(origin.server() + " without versions", origin.database(), origin.name()));
    }
}
