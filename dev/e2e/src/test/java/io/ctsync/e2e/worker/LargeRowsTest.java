package io.ctsync.e2e.worker;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Rows that are large beside the worker's heap of 256 MB, which has room for one task that handles them. */
class LargeRowsTest {
    private static final int SIZE = 20_000_000;

    @ParameterizedTest
    @MethodSource("io.ctsync.e2e.harness.Layout#everywhere")
    void theyPassTheSinkOneAtATime(Layout layout, Destination destination) {
        try (Deployment d = new Deployment(Destination.SQLSERVER, destination)) {
            d.from.execute(
                    "CREATE TABLE t (id int PRIMARY KEY, b varbinary(max))",
                    "ALTER TABLE t ENABLE CHANGE_TRACKING",
                    "INSERT t SELECT n, CAST(REPLICATE(CAST('a' AS varchar(max)), " + SIZE
                            + ") AS varbinary(max)) FROM " + Pipeline.numbers(6));
            String limit = Integer.toString(SIZE + SIZE / 10);
            d.create(
                    d.source,
                    d.sourceConfig(layout == Layout.TABLE ? "source.json" : "source-publication.json"),
                    Map.of(
                            "tasks.max",
                            "1",
                            "producer.override.max.request.size",
                            limit,
                            "topic.creation.default.max.message.bytes",
                            limit));
            d.patiently()
                    .until(() ->
                            d.connect.offsets(d.source).findValuesAsText("copy").contains("DONE"));

            d.create(d.sink, d.sinkConfig(), Map.of("tasks.max", "1"));

            d.awaitRows(
                    "SELECT COUNT(*), MIN(" + destination.pick("DATALENGTH", "length") + "(b)) FROM dbo.t",
                    "6|" + SIZE);
            d.awaitRows("SELECT DISTINCT status FROM ctsync.ctsync_log WHERE status IN ('OK', 'MISMATCH')", "OK");
        }
    }
}
