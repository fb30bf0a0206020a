package io.ctsync.bench.measure;

import io.ctsync.bench.report.Report;
import io.ctsync.bench.report.Target;
import io.ctsync.bench.rig.Connectors;
import io.ctsync.bench.rig.Content;
import io.ctsync.bench.rig.Lab;
import io.ctsync.bench.rig.Layout;
import io.ctsync.bench.rig.Orders;
import io.ctsync.bench.rig.Rounds;
import io.ctsync.bench.rig.Rounds.Trial;
import io.ctsync.testkit.TestDatabase;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** Whether the time of a whole first load grows in step with the data. A worker that runs out of heap ends the run. */
public final class GrowthMeasure implements Measure {
    private static final int FACTOR = 10;
    private static final int ROWS_PER_SMALL_TABLE = 500;

    @Override
    public void run(Lab lab, Report report) throws Exception {
        report.sqlServerSection("Growth, source to PostgreSQL through a 256 MB worker");
        int rows = lab.rows() / 2;
        compare(lab, report, Layout.TABLE, "rows", 1, rows, 1, rows * FACTOR);
        compare(lab, report, Layout.PUBLICATION, "rows, as a publication", 1, rows, 1, rows * FACTOR);
        int tables = Math.max(1, lab.rows() / 10_000);
        compare(
                lab,
                report,
                Layout.TABLE,
                "tables",
                tables,
                ROWS_PER_SMALL_TABLE,
                tables * FACTOR,
                ROWS_PER_SMALL_TABLE);
    }

    private static void compare(
            Lab lab, Report report, Layout layout, String what, int tables, int rows, int moreTables, int moreRows)
            throws Exception {
        try (TestDatabase small = lab.newSource(names(tables), rows);
                TestDatabase large = lab.newSource(names(moreTables), moreRows)) {
            double[] seconds = lab.rounds()
                    .medians(
                            load(lab, layout, small, names(tables), rows),
                            load(lab, layout, large, names(moreTables), moreRows));
            report.figure(size(tables, rows), seconds[0], " s", null);
            report.figure(size(moreTables, moreRows), seconds[1], " s", null);
            report.figure("Time for ten times the " + what, seconds[1] / seconds[0], "x", Target.atMost(11));
        }
    }

    private static String size(int tables, int rows) {
        return String.format(Locale.ROOT, "%d x %,d rows", tables, rows);
    }

    private static List<String> names(int tables) {
        return IntStream.rangeClosed(1, tables).mapToObj(i -> Orders.TABLE + i).toList();
    }

    private static Trial load(Lab lab, Layout layout, TestDatabase source, List<String> tables, int rows)
            throws SQLException {
        Content expected = Content.of(source, tables);
        return () -> {
            try (TestDatabase destination = lab.newPostgres();
                    Connectors connectors = new Connectors(lab)) {
                // The wait for a sink to find new topics is the same at any size, and would flatter the ratio.
                connectors.start(
                        lab.sinkConfig(destination),
                        Map.of(
                                "topics.regex",
                                connectors.prefix() + "\\..*",
                                "consumer.override.metadata.max.age.ms",
                                "250"));
                connectors.startSource(lab.sourceConfig(layout, source));
                long start = System.nanoTime();
                connectors.awaitRows(destination, tables, rows);
                double seconds = Rounds.secondsSince(start);
                expected.requireEqual(Content.of(destination, tables), "our connectors");
                return seconds;
            }
        };
    }
}
