package io.ctsync.source.runtime;

import io.ctsync.common.monitor.TaskHealth;
import io.ctsync.source.metrics.SourceMetrics;
import io.ctsync.source.table.TableStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tells the metrics where a cycle left the tables, which only the reader thread may look at. It sends no query. */
final class CycleProgress {
    private CycleProgress() {}

    /** @param current the server's version when the cycle began */
    static void take(TaskTables tables, long beganNanos, long current) {
        SourceMetrics metrics = tables.task().metrics();
        List<TableStream> active = tables.active();
        Map<String, Long> unfinished = new HashMap<>();
        long reached = current;
        for (TableStream table : active) {
            if (table.hasStarted() && !table.isGone()) {
                reached = Math.min(reached, table.position().version());
            }
            if (table.isCopying() || table.isClosing()) {
                unfinished.put(table.name().toString(), table.position().copy().rows());
            }
        }
        if (active.isEmpty()) {
            metrics.streaming().retention(TaskHealth.UNKNOWN);
        }
        metrics.streaming().cycled(beganNanos, current, reached);
        metrics.snapshot().cycled(beganNanos, unfinished);
    }
}
