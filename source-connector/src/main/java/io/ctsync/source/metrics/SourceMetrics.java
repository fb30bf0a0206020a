package io.ctsync.source.metrics;

import io.ctsync.common.monitor.Beans;
import io.ctsync.source.catalog.DatabaseVersion;
import io.ctsync.source.config.SourceConfig;
import io.ctsync.source.emit.RecordQueue;
import io.ctsync.source.emit.RowEvent;
import java.util.function.LongSupplier;

/** A source task's two JMX beans, which are registered from its start to its stop. */
public final class SourceMetrics implements AutoCloseable {
    private final Beans beans;
    private final StreamingMetrics streaming;
    private final SnapshotMetrics snapshot;

    public SourceMetrics(SourceConfig config, RecordQueue queue, LongSupplier nanos) {
        beans = new Beans(config);
        streaming = new StreamingMetrics(config, queue, nanos);
        snapshot = new SnapshotMetrics(config.taskTables().size(), nanos);
        beans.publishForTask("streaming", streaming);
        beans.publishForTask("snapshot", snapshot);
    }

    public StreamingMetrics streaming() {
        return streaming;
    }

    public SnapshotMetrics snapshot() {
        return snapshot;
    }

    public void queued(RowEvent event, DatabaseVersion now) {
        if (event.changeVersion() == null) {
            snapshot.queued();
        } else {
            streaming.queued(event, now.timeMs());
        }
    }

    @Override
    public void close() {
        beans.close();
    }
}
