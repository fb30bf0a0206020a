package io.ctsync.source.runtime;

import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.source.config.SourceConfig;
import io.ctsync.source.emit.RecordQueue;
import io.ctsync.source.emit.RowLimit;
import io.ctsync.source.emit.TaskRun;
import io.ctsync.source.layout.publication.CallSender;
import io.ctsync.source.layout.publication.CheckpointSender;
import io.ctsync.source.metrics.SourceMetrics;
import io.ctsync.source.position.PositionFormat;
import io.ctsync.source.table.TableStream;
import io.ctsync.source.table.TaskClock;
import io.ctsync.source.table.TaskGuards;
import io.ctsync.source.table.TaskScope;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.jspecify.annotations.Nullable;

/** A task's tables and whose turn it is. They outlive connections, so that a retry resumes after the last record queued. */
record TaskTables(
        TaskScope task,
        List<TableStream> streams,
        @Nullable CheckpointSender checkpoints,
        @Nullable CallSender calls,
        RoundRobin changeTurns,
        RoundRobin copyTurns,
        RoundRobin survivorTurns) {
    static TaskTables resume(
            SourceConfig config,
            String database,
            Map<TableName, PositionFormat.Stored> stored,
            OffsetStorageReader offsets,
            long nowMs,
            RecordQueue queue,
            RowLimit rowLimit,
            TaskClock clock,
            SourceMetrics metrics) {
        // The run's id is raised above the stored ones, in case the server's clock went back.
        long lastRun = stored.values().stream()
                .mapToLong(offset -> offset.sequenceNumber().run())
                .max()
                .orElse(0);
        TaskRun run = new TaskRun(Math.max(nowMs, lastRun + 1), config.taskPublication());
        TaskScope task = new TaskScope(
                config,
                config.selection(),
                new TaskGuards(config, database, run, queue, offsets),
                run,
                queue,
                rowLimit,
                clock,
                metrics);
        CheckpointSender checkpoints =
                task.isPublication() ? new CheckpointSender(task, database, stored.values()) : null;
        List<TableName> names = config.taskTables();
        return new TaskTables(
                task,
                names.stream()
                        .map(table -> new TableStream(
                                task,
                                new Origin(config.topicPrefix(), database, table),
                                stored.get(table),
                                names.size() == 1))
                        .toList(),
                checkpoints,
                checkpoints != null && config.getBoolean(SourceConfig.CALLS) ? new CallSender(task, checkpoints) : null,
                new RoundRobin(),
                new RoundRobin(),
                new RoundRobin());
    }

    /** With initial_only a table is left alone once it is copied, and a publication once all of it is. */
    List<TableStream> active() {
        List<TableStream> unfinished =
                streams.stream().filter(stream -> !stream.isFinished()).toList();
        if (checkpoints == null) {
            return unfinished;
        }
        return unfinished.size() < streams.size() && unfinished.stream().allMatch(TableStream::isGone)
                ? List.of()
                : streams;
    }
}
