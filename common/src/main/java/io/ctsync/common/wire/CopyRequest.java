package io.ctsync.common.wire;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import java.util.List;

/**
 * Asks a source to copy tables again. It is met by any copy that begins after Kafka has taken it, so reading it twice does no harm.
 *
 * @param tables empty for all of them
 * @param publication limits it to that publication's tables, unless it is empty
 */
public record CopyRequest(
        @JsonProperty("database") String database,
        @JsonProperty("tables") List<TableName> tables,
        @JsonProperty("publication") String publication) {
    public static CopyRequest of(String database, List<TableName> tables) {
        return new CopyRequest(database, tables, "");
    }

    /** @param inPublication the table's, or empty in the table layout */
    public boolean names(Origin table, String inPublication) {
        return database.equals(table.database())
                && (tables.isEmpty() || tables.contains(table.name()))
                && (publication.isEmpty() || publication.equals(inPublication));
    }
}
