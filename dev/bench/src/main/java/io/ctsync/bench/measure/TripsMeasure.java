package io.ctsync.bench.measure;

import io.ctsync.bench.report.Report;
import io.ctsync.bench.report.Target;
import io.ctsync.bench.rig.Content;
import io.ctsync.bench.rig.Lab;
import io.ctsync.bench.rig.Lab.Recording;
import io.ctsync.bench.rig.Layout;
import io.ctsync.bench.rig.Orders;
import io.ctsync.bench.rig.SinkRun;
import io.ctsync.bench.rig.TripCounter;
import io.ctsync.testkit.TestDatabase;
import java.util.List;
import java.util.Map;

/** How often the sink waits for a SQL Server destination while it applies mixed changes. */
public final class TripsMeasure implements Measure {
    private static final int PER_ROWS = 10_000;

    @Override
    public void run(Lab lab, Report report) throws Exception {
        report.sqlServerSection("Round trips per 10,000 applied rows");
        report.figure("Table layout", trips(lab, Layout.TABLE), "", Target.atMost(12));
        report.figure("Publication layout", trips(lab, Layout.PUBLICATION), "", Target.atMost(12));
    }

    private static double trips(Lab lab, Layout layout) throws Exception {
        Recording recording = lab.recording(layout);
        try (TestDatabase destination = lab.newSqlServer()) {
            Map<String, String> config = lab.sinkConfig(destination);

            config.put(
                    "connection.url",
                    destination
                            .jdbcUrl()
                            .withoutCredentials()
                            .with("socketFactoryClass", TripCounter.class.getName())
                            .text());
            long trips;
            try (SinkRun sink = SinkRun.ours(config)) {
                sink.apply(recording.copy().records());
                long before = TripCounter.trips();
                sink.apply(recording.changes().records());
                trips = TripCounter.trips() - before;
            }
            recording.result().requireEqual(Content.of(destination, List.of(Orders.TABLE)), "our sink");
            if (trips == 0) {
                throw new IllegalStateException(
                        "The driver did not use the counting sockets; remove multiSubnetFailover from the URL");
            }
            return (double) trips * PER_ROWS / lab.rows();
        }
    }
}
