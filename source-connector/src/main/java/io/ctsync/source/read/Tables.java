package io.ctsync.source.read;

import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.source.SourceConfig;
import io.ctsync.source.metrics.SourceMetrics;
import io.ctsync.source.position.PositionFormat;
import io.ctsync.source.record.Run;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/** A task's tables and whose turn it is. They outlive connections, so that a retry resumes after the last record queued. */
record Tables(
        TaskScope task,
        List<TableReader> readers,
        @Nullable Publisher publisher,
        @Nullable Calls calls,
        Turns changeTurns,
        Turns copyTurns,
        Turns survivorTurns) {
    static Tables resume(
            SourceConfig config,
            String database,
            Map<TableName, PositionFormat.Stored> stored,
            OffsetStorageReader offsets,
            long nowMs,
            RecordQueue queue,
            RowLimit rowLimit,
            Pace pace,
            SourceMetrics metrics) {
        // Raised, in case the server's clock went back.
        long lastRun = stored.values().stream()
                .mapToLong(offset -> offset.mark().run())
                .max()
                .orElse(0);
        Run run = new Run(Math.max(nowMs, lastRun + 1), config.taskPublication());
        TaskScope task = new TaskScope(
                config,
                config.selection(),
                new TaskGuards(config, database, run, queue, offsets),
                run,
                queue,
                rowLimit,
                pace,
                metrics);
        Publisher publisher = task.isPublication() ? new Publisher(task, database, stored.values()) : null;
        List<TableName> names = config.taskTables();
        return new Tables(
                task,
                names.stream()
                        .map(table -> new TableReader(
                                task,
                                new Origin(config.topicPrefix(), database, table),
                                stored.get(table),
                                names.size() == 1))
                        .toList(),
                publisher,
                publisher != null && config.getBoolean(SourceConfig.CALLS) ? new Calls(task, publisher) : null,
                new Turns(),
                new Turns(),
                new Turns());
    }

    /** With initial_only a table is left alone once it is copied, and a publication once all of it is. */
    List<TableReader> active() {
        List<TableReader> unfinished =
                readers.stream().filter(reader -> !reader.isFinished()).toList();
        if (publisher == null) {
            return unfinished;
        }
        return unfinished.size() < readers.size() && unfinished.stream().allMatch(TableReader::isGone)
                ? List.of()
                : readers;
    }
}
