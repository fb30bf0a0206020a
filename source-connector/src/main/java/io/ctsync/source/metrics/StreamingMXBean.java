package io.ctsync.source.metrics;

import io.ctsync.common.monitor.TaskMXBean;
import java.util.List;
import java.util.Map;

/** A source task's changes, over JMX. */
public interface StreamingMXBean extends TaskMXBean {
    List<String> getCapturedTables();

    int getTablesHeld();

    long getTotalNumberOfEventsSeen();

    long getTotalNumberOfCreateEventsSeen();

    long getTotalNumberOfUpdateEventsSeen();

    long getTotalNumberOfDeleteEventsSeen();

    long getTotalNumberOfCallsSent();

    Map<String, Long> getCallsSentAsRows();

    long getMilliSecondsBehindSource();

    long getMilliSecondsSinceCaughtUp();

    long getMilliSecondsInSignalOutage();

    long getRetentionMilliSeconds();

    long getRetentionHeadroomMilliSeconds();

    long getCurrentQueueSizeInBytes();

    long getMaxQueueSizeInBytes();
}
