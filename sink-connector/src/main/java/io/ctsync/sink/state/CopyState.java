package io.ctsync.sink.state;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.ctsync.common.wire.ControlMessage;
import io.ctsync.common.wire.DeleteHeaders;
import io.ctsync.common.wire.RecordVersion;
import org.jspecify.annotations.Nullable;

/**
 * The newest generation of a feed that began with a copy.
 *
 * @param generation 0 if there was none
 * @param publication the topic that delivered it, or empty in the table layout
 * @param noting whether its keys are being noted, for a sweep
 * @param finish set while its end waits for the table layout's other partitions
 * @param relapsedRun the last run that was reported for resuming an earlier generation, or 0
 * @param swept whether the copy ended with no row left that it hadn't delivered
 * @param awaitsEnd whether, in the table layout, its end is still to come or some partition to reach it
 * @param emptyAt the version at which a copy in the table layout ended without a row, since no record then tells it
 */
public record CopyState(
        @JsonProperty("feed") Feed feed,
        @JsonProperty("generation") long generation,
        @JsonProperty("publication") String publication,
        @JsonProperty("noting") boolean noting,
        @JsonProperty("finish") @Nullable Finish finish,
        @JsonProperty("relapsedRun") long relapsedRun,

        @JsonProperty("swept") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean swept,

        @JsonProperty("awaitsEnd") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean awaitsEnd,

        @JsonProperty("emptyAt") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
        Long emptyAt) {
    /** @param key the table's key columns, as {@link DeleteHeaders} writes them */
    public record Finish(
            @JsonProperty("notice") ControlMessage.CopyFinished notice,
            @JsonProperty("key") String key,
            @JsonProperty("stamp") RecordVersion stamp) {}

    public boolean underWay() {
        return noting || awaitsEnd;
    }

    public CopyState finishing(Finish end) {
        return new CopyState(feed, generation, publication, noting, end, relapsedRun, swept, awaitsEnd, emptyAt);
    }

    public CopyState relapsedBy(long run) {
        return new CopyState(feed, generation, publication, noting, finish, run, swept, awaitsEnd, emptyAt);
    }

    public CopyState ended(boolean withSweep) {
        Long version =
                finish != null && finish.notice().rows() == 0 ? finish.stamp().asOf() : null;
        return new CopyState(feed, generation, publication, false, null, relapsedRun, withSweep, false, version);
    }
}
