package io.ctsync.e2e.pipeline;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Jmx;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Reprice;
import io.ctsync.e2e.harness.SteppedClock;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.e2e.harness.Topics;
import java.time.Duration;
import java.util.List;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.TabularData;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.AfterEach;

/** A publication with the manual's procedure at both ends, whose source runs a cycle only when it is told to. */
abstract class CallFixture {
    static final String CALL = "EXEC dbo.reprice 10";

    final SteppedClock.Group clocks = new SteppedClock.Group();
    Pipeline p;

    void open(Destination destination, int rows) {
        p = new Pipeline(destination).published().track("products", Reprice.PRODUCTS, Reprice.insert(rows));
        Reprice.installAtSource(p.from);
        Reprice.installAtDestination(p.to);
        p.source
                .with("name", p.from.name())
                .with("calls.enabled", true)
                .with("verification.interval.ms", 3_600_000)
                .with("table.poll.interval.ms", 3_600_000)
                .with("max.queue.size.in.bytes", 64 << 20)
                .clockedBy(clocks);
        p.sink.with("procedure.allow.list", "dbo.reprice");
    }

    void start() {
        p.source.start();
        replicate();
    }

    /** Runs the statements, and then one cycle, whose records reach the topic. */
    void send(String... first) {
        p.from.execute(first);
        clocks.stepAll();
        for (int sent = -1; sent < p.topics.all().size(); p.source.poll()) {
            sent = p.topics.all().size();
        }
    }

    void replicate(String... first) {
        send(first);
        p.sink.drain();
    }

    void assertEqual() {
        Tables.assertEqual(p.from, p.to, "dbo", "products");
    }

    List<SinkRecord> calls() {
        return p.topics.all().stream()
                .filter(record -> Topics.isControl(record.value(), "call"))
                .toList();
    }

    List<String> runs() {
        return p.rows("SELECT table_name FROM ctsync.ctsync_log WHERE status = 'CALLED'");
    }

    /** The results of a verification that is due now. */
    List<String> verify() {
        p.to.execute("DELETE FROM ctsync.ctsync_log WHERE status IN ('OK', 'MISMATCH')");
        clocks.live().forEach(clock -> clock.advance(Duration.ofHours(2)));
        replicate();
        return p.rows("SELECT table_name, status FROM ctsync.ctsync_log WHERE status IN ('OK', 'MISMATCH')");
    }

    /** The metric's reasons that aren't 0, such as FILTERED=1. */
    List<String> reasons() {
        return ((TabularData) new Jmx(p.from.name()).get("streaming", "CallsSentAsRows"))
                .values().stream()
                        .map(CompositeData.class::cast)
                        .filter(row -> !row.get("value").equals(0L))
                        .map(row -> row.get("key") + "=" + row.get("value"))
                        .sorted()
                        .toList();
    }

    @AfterEach
    void close() {
        p.close();
    }
}
