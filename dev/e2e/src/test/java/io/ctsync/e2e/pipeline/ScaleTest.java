package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static io.ctsync.e2e.harness.Pipeline.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.SteppedClock;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.testkit.TcpProxy;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Many tables share a task fairly, and cost nothing while they are idle. */
class ScaleTest {
    private final Pipeline p = new Pipeline(Destination.POSTGRES);

    @AfterEach
    void close() {
        p.close();
    }

    @Test
    void aThousandTablesReplicateAndAnIdlePollIsOneQuery() {
        List<String> tables = IntStream.range(0, 1000).mapToObj(i -> "t" + i).toList();
        p.from.execute(tables.stream()
                .map(table ->
                        "CREATE TABLE %1$s (%2$s); ALTER TABLE %1$s ENABLE CHANGE_TRACKING; INSERT %1$s VALUES (1, 'a')"
                                .formatted(table, T))
                .toArray(String[]::new));
        SteppedClock.Group clocks = new SteppedClock.Group();
        try (TcpProxy requests = new TcpProxy(p.from.url())) {
            p.source
                    .with("connection.url", requests.url())
                    .with("tasks.max", 2)
                    .with("table.poll.interval.ms", 3_600_000)
                    .with("max.batch.size", 10_000)
                    .clockedBy(clocks)
                    .start();
            for (int cycle = 0; cycle < 3; cycle++) {
                clocks.stepAll();
                p.source.poll();
            }
            long before = requests.roundTrips();
            clocks.stepAll();
            assertThat(requests.roundTrips() - before).isEqualTo(2);
        }
        p.sink.drain();
        assertThat(p.rows("SELECT COUNT(DISTINCT table_name), SUM(rows_inserted) FROM ctsync.ctsync_log"))
                .containsExactly("1000|1000");
        assertThat(p.rows("SELECT v FROM dbo.t999")).containsExactly("a");
    }

    @Test
    void aLongCopyStarvesNeitherChangesNorOtherCopies() {
        p.track("big", T, "INSERT big SELECT n, 'v' FROM " + numbers(1000))
                .track("small", T, "INSERT small VALUES (1, 'a')");
        SteppedClock.Group clocks = new SteppedClock.Group();
        p.source.with("incremental.snapshot.chunk.size", 100).clockedBy(clocks).start();
        clocks.stepAll();
        clocks.stepAll();
        p.from.execute("UPDATE small SET v = 'b'");
        clocks.stepAll();
        p.source.poll();
        assertThat(p.topics.transcript("small")).containsExactly("r id=1 v=a", "u id=1 v=b");
        assertThat(p.topics.changes("big")).hasSize(299);
    }

    @Test
    void aBacklogMakesWayForOtherTablesAndRepeatsNothing() {
        p.track("big", T).track("small", T);
        SteppedClock.Group clocks = new SteppedClock.Group();
        p.source.with("incremental.snapshot.chunk.size", 100).clockedBy(clocks).start();
        clocks.stepAll();
        p.from.execute("INSERT big SELECT n, 'v' FROM " + numbers(450), "INSERT small VALUES (1, 'a')");
        clocks.stepAll();
        p.source.poll();
        assertThat(p.topics.changes("big")).hasSize(100);
        assertThat(p.topics.changes("small")).hasSize(1);

        p.from.execute("UPDATE big SET v = 'w' WHERE id IN (1, 450)");
        for (int cycle = 0; cycle < 5; cycle++) {
            clocks.stepAll();
            p.source.poll();
        }
        p.sink.drain();
        Tables.assertEqual(p.from, p.to, "dbo", "big");
        assertThat(p.topics.transcript("big")).hasSize(451).doesNotHaveDuplicates();
    }
}
