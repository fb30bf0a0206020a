package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.common.config.SignalTopic;
import io.ctsync.common.wire.CopyRequest;
import io.ctsync.e2e.harness.CapturedLog;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Topics;
import io.ctsync.testkit.process.Ports;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A signal or the config asks the source for a copy, and gets exactly one. */
class CopyRequestTest extends SourceFixture {
    @BeforeEach
    void track() {
        p.track("t", T, "INSERT t VALUES (1, 'a'), (2, 'b')").track("u", T, "INSERT u VALUES (1, 'a')");
        p.source.clockedBy(clocks).with(SignalTopic.SERVERS, "127.0.0.1:1");
    }

    private void restart() {
        p.source.restart();
        settle();
    }

    @ParameterizedTest
    @CsvSource({
        "TABLE, initial, 1",
        "TABLE, no_data, 0",
        "TABLE, initial_only, 1",
        "PUBLICATION, initial, 1",
        "PUBLICATION, initial_only, 1"
    })
    void aSignalCopiesItsTableOnceWithoutARestart(Layout layout, String mode, int first) {
        use(layout);
        p.source.with("snapshot.mode", mode).start();
        settle();

        signal("t");
        p.topics.signal(CopyRequest.of("another_database", List.of()));
        settle();
        assertThat(copies("t")).isEqualTo(first + 1);
        restart();

        assertThat(copies("t")).isEqualTo(first + 1);
        assertThat(copies("u")).isEqualTo(first);
        assertEqual("t");
    }

    @Test
    void aSignalFromBeforeTheGenerationAsksForNothing() {
        signal("t");
        p.source.start();
        settle();
        p.source.stop();
        Map<String, Object> offset = new HashMap<>(p.source.offset("t"));
        offset.remove("signal_ms");
        offset.put("generation", p.topics.signals().get(0).getKey() + 60_000);
        p.source.alterOffset("t", offset);

        restart();

        assertThat(copies("t")).isEqualTo(1);
    }

    @Test
    void aSignalIsNotMetTwiceAlthoughTheClocksDiffer() {
        p.source.start();
        settle();
        signal("t");
        settle();
        p.source.stop();
        Map<String, Object> offset = new HashMap<>(p.source.offset("t"));
        offset.put("generation", p.topics.signals().get(0).getKey() - 60_000);
        p.source.alterOffset("t", offset);

        restart();

        assertThat(copies("t")).isEqualTo(2);
    }

    @Test
    void aSignalThatWaitsIsReadBeforeTheHistoryIsChecked() {
        p.source.start();
        settle();
        p.source.stop();
        p.from.execute("TRUNCATE TABLE t", "INSERT t VALUES (9, 'after')");
        signal("t");

        restart();

        assertEqual("t", "u");
    }

    @Test
    void aPublicationStartsOverInOneWindowEvenIfOneTableHasAlready() {
        p.published().source.with("incremental.snapshot.chunk.size", 1).start();
        settle();
        p.source.stop();
        p.topics.signal(new CopyRequest(p.from.name(), List.of(), "all"));
        Map<String, Object> offset = new HashMap<>(p.source.offset("t"));
        offset.put("signal_ms", p.topics.signals().get(0).getKey());
        p.source.alterOffset("t", offset);
        int before = p.topics.all().size();

        restart();

        assertThat(p.topics.all().stream()
                        .skip(before)
                        .takeWhile(record -> !Topics.isControl(record.value(), "checkpoint"))
                        .filter(record -> Topics.isControl(record.value(), "copy_started")))
                .hasSize(2);
        assertEqual("t", "u");
    }

    @Test
    void aBrokenSignalClientIsLoudAndStopsNoTable() {
        try (CapturedLog log = new CapturedLog()) {
            p.source
                    .withKafkasSignalClient()
                    .with(SignalTopic.SERVERS, "127.0.0.1:" + Ports.free())
                    .with("signal.kafka.security.protocol", "SASL_PLAINTEXT")
                    .with("signal.kafka.sasl.mechanism", "PLAIN")
                    .with("signal.kafka.sasl.jaas.config", "Module required password=Corr3ct Horse;")
                    .start();
            settle();

            assertEqual("t", "u");
            assertThat(log.linesWith("Reading the signal topic failed"))
                    .singleElement()
                    .asString()
                    .contains(SignalTopic.SERVERS);
            assertThat(log.linesWith("Horse")).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachNewTextInTheConfigCopiesTheListedTablesOnce(Layout layout) {
        use(layout);
        p.source.with("resync.request", "first").start();
        settle();
        restart();
        assertThat(List.of(copies("t"), copies("u"))).containsExactly(1, 1);

        p.source.with("resync.request", "second").with("resync.table.list", "dbo.t");
        restart();
        p.source.with("resync.table.list", "");
        restart();
        p.source.with("resync.request", "");
        restart();
        p.source.with("resync.request", "second");
        restart();
        assertThat(List.of(copies("t"), copies("u"))).containsExactly(2, 1);

        p.from.execute("TRUNCATE TABLE t");
        p.source.with("resync.request", "third");
        restart();
        assertThat(List.of(copies("t"), copies("u"))).containsExactly(3, 2);
        assertEqual("t", "u");
    }
}
