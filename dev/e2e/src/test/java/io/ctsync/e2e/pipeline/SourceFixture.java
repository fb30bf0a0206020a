package io.ctsync.e2e.pipeline;

import io.ctsync.common.model.TableName;
import io.ctsync.common.wire.CopyRequest;
import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.SteppedClock;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.e2e.harness.Topics;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.AfterEach;

/** A source whose cycles run one at a time, and what it has said. */
abstract class SourceFixture {
    final Pipeline p = new Pipeline(Destination.SQLSERVER);
    final SteppedClock.Group clocks = new SteppedClock.Group();

    @AfterEach
    void close() {
        p.close();
    }

    void use(Layout layout) {
        if (layout == Layout.PUBLICATION) {
            p.published();
        }
    }

    /** Runs enough cycles for a few small tables to be copied, closed and verified. */
    void settle(String... first) {
        p.from.execute(first);
        for (int i = 0; i < 12; i++) {
            cycle();
        }
    }

    void cycle() {
        clocks.stepAll();
        p.source.poll();
    }

    void pass(Duration time) {
        clocks.live().forEach(clock -> clock.advance(time));
        settle();
    }

    void assertEqual(String... tables) {
        p.sink.drain();
        for (String table : tables) {
            Tables.assertEqual(p.from, p.to, "dbo", table);
        }
    }

    /** @param table empty for the records that name none */
    List<Struct> controls(String type, String table) {
        return p.topics.all().stream()
                .filter(record -> Topics.isControl(record.value(), type))
                .map(record -> (Struct) record.value())
                .filter(value -> value.getStruct("source").get("table").equals(table))
                .toList();
    }

    int copies(String table) {
        return controls("copy_started", table).size();
    }

    void signal(String table) {
        p.topics.signal(CopyRequest.of(p.from.name(), List.of(new TableName("dbo", table))));
    }
}
