package io.ctsync.source.read;

import io.ctsync.source.SourceConfig;
import io.ctsync.source.metrics.SourceMetrics;
import io.ctsync.source.record.Run;
import io.ctsync.source.select.Selection;
import java.util.Objects;

/** What a task's tables share, from its first connection to its end. */
record TaskScope(
        SourceConfig config,
        Selection selection,
        TaskGuards guards,
        Run run,
        RecordQueue queue,
        RowLimit rowLimit,
        Pace pace,
        SourceMetrics metrics) {
    /** Empty in the table layout. */
    String publication() {
        return Objects.toString(run.publication(), "");
    }

    boolean isPublication() {
        return run.publication() != null;
    }
}
