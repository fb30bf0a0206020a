package io.ctsync.common.wire;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * Where a record stands in its table's history.
 *
 * @param tableCreated tells a table from an earlier one of the same name, whose column ids meant other columns
 * @param generation names one replication of the table from scratch; versions compare only within one
 * @param fullCopy whether the generation begins with a copy of every row, and so replaces those before it
 * @param definition rises whenever the table's columns change
 * @param run names one start of a source task
 * @param asOf the Change Tracking version at which the record is true
 * @param databaseId the source database's identity; null in records that have none
 * @param objectId the source table's, which a rename or a move to another schema keeps; 0 in records that have none
 */
public record RecordVersion(
        @JsonProperty("tableCreated") long tableCreated,
        @JsonProperty("generation") long generation,
        @JsonProperty("fullCopy") boolean fullCopy,
        @JsonProperty("definition") long definition,
        @JsonProperty("run") long run,
        @JsonProperty("asOf") long asOf,

        @JsonProperty("databaseId") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        String databaseId,

        @JsonProperty("objectId") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        int objectId) {
    /** Whether its task started after a later generation had begun, and yet resumed this one. Both ids are times. */
    public boolean relapsesFrom(long laterGeneration) {
        return generation < laterGeneration && run > laterGeneration;
    }

    /** A newer run starts from the offsets that were stored, so it may rightly be behind what its forerunner sent. */
    public boolean isOvertakenBy(RecordVersion last) {
        return generation == last.generation
                ? asOf < last.asOf && run <= last.run
                : generation < last.generation && !relapsesFrom(last.generation);
    }

    /** What it has in common with the other records of its generation and definition. */
    public RecordVersion withoutRunAndVersion() {
        return new RecordVersion(tableCreated, generation, fullCopy, definition, 0, 0, databaseId, objectId);
    }
}
