package io.ctsync.e2e.worker;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Reprice;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The manual's replicated call, through a real worker in exactly-once mode. */
class CallWorkerTest {
    private static final String RUNS = "SELECT table_name FROM ctsync.ctsync_log WHERE status = 'CALLED'";

    @Test
    void aCallOfTenThousandRowsRunsOnceAndStaysEqualUnderAWriter() {
        try (Deployment d = new Deployment(Destination.SQLSERVER, Destination.POSTGRES)) {
            d.from.execute(
                    "CREATE TABLE products (" + Reprice.PRODUCTS + ")",
                    Reprice.insert(10_000),
                    "ALTER TABLE products ENABLE CHANGE_TRACKING");
            Reprice.installAtSource(d.from);
            Reprice.installAtDestination(d.to);
            d.create(
                    d.source,
                    d.sourceConfig("source-publication.json"),
                    Map.of("calls.enabled", "true", "verification.interval.ms", "2000"));
            d.create(d.sink, d.sinkConfig(), Map.of("procedure.allow.list", "dbo.reprice"));
            d.awaitEqual("products");

            d.from.execute("EXEC dbo.reprice 3.25");
            awaitVerified(d);
            d.awaitRows(RUNS, "dbo.reprice");
            d.awaitRows("SELECT SUM(rows_updated) FROM ctsync.ctsync_log", "0");

            CompletableFuture<?> writer = CompletableFuture.runAsync(() -> IntStream.rangeClosed(1, 40)
                    .forEach(id -> d.from.execute("UPDATE products SET price = price + 1 WHERE id = " + id)));
            d.from.execute("EXEC dbo.reprice 1, 0");
            d.connect.restart(d.source);
            d.connect.restart(d.sink);
            d.from.execute("EXEC dbo.reprice -2, 1");
            writer.join();
            d.awaitEqual("products");
            awaitVerified(d);
        }
    }

    private static void awaitVerified(Deployment d) {
        Object version =
                d.from.query("SELECT CHANGE_TRACKING_CURRENT_VERSION()").get(0).get(0);
        d.awaitRows(
                "SELECT DISTINCT status FROM ctsync.ctsync_log WHERE status IN ('OK', 'MISMATCH') AND to_version = "
                        + version,
                "OK");
    }
}
