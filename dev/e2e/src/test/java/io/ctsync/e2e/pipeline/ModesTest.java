package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static io.ctsync.e2e.harness.Pipeline.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.SteppedClock;
import io.ctsync.testkit.SqlServer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The snapshot modes, read committed, and the offsets that an operator sets. */
class ModesTest {
    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    @ParameterizedTest
    @EnumSource
    void noDataFollowsADestinationThatWasSeededFromABackup(Layout layout) {
        p = layout.pipeline(Destination.POSTGRES).track("t", T, "INSERT t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        p.prepare("t", T, "id int PRIMARY KEY, v text");
        p.to.execute("INSERT INTO dbo.t VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        p.source.with("snapshot.start.version", p.source.currentVersion());
        assertThat(p.source.validate()).containsOnlyKeys("snapshot.start.version");
        p.from.execute("UPDATE t SET v = 'x' WHERE id = 1", "DELETE t WHERE id = 2");
        p.source.with("snapshot.mode", "no_data").start();
        p.mirror();
        assertThat(p.topics.transcript("t")).containsExactly("u id=1 v=x", "d id=2");
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 99})
    void aStartVersionOutsideTheHistoryIsRefused(long version) {
        p = new Pipeline(Destination.POSTGRES).track("t", T, "INSERT t VALUES (1, 'a')", "TRUNCATE TABLE t");
        p.source
                .with("snapshot.mode", "no_data")
                .with("snapshot.start.version", version)
                .start();
        assertThat(p.source.awaitFailure())
                .hasMessageContainingAll("dbo.t", "from version 1 to 1", "Run: ctsync resync dbo.t");
    }

    @ParameterizedTest
    @EnumSource
    void noDataSendsOnlyChangesUntilATableIsMarked(Layout layout) {
        p = layout.pipeline(Destination.SQLSERVER)
                .track("t", T, "INSERT t VALUES (1, 'a')")
                .track("child", "id int PRIMARY KEY REFERENCES t");
        p.source.with("snapshot.mode", "no_data").start();
        p.sync();
        p.sync("INSERT t VALUES (2, 'b')", "INSERT child VALUES (1)");
        assertThat(p.rows("SELECT id FROM dbo.t")).containsExactly("2");
        p.source.stop();
        p.source.alterOffset("t", Map.of("copy", "again"));
        p.source.start();
        p.mirror();
        assertThat(p.topics.transcript("child")).containsExactly("c id=1");
    }

    @ParameterizedTest
    @EnumSource
    void initialOnlySendsNothingAfterTheCopy(Layout layout) {
        p = layout.pipeline(Destination.POSTGRES).track("t", T, "INSERT t VALUES (1, 'a')");
        SteppedClock.Group clocks = new SteppedClock.Group();
        p.source.with("snapshot.mode", "initial_only").clockedBy(clocks).start();
        cycles(clocks);
        p.mirror();
        p.from.execute("INSERT t VALUES (2, 'b')");
        cycles(clocks);
        p.source.restart();
        p.from.execute("TRUNCATE TABLE t", "INSERT t VALUES (3, 'c')");
        cycles(clocks);
        assertThat(p.topics.transcript("t")).containsExactly("r id=1 v=a");

        p.source.markForCopy("t").start();
        cycles(clocks);
        p.mirror();
    }

    @ParameterizedTest
    @EnumSource
    void readCommittedNeedsNoSnapshotIsolation(Layout layout) {
        p = layout.pipeline(Destination.SQLSERVER).track("t", T, "INSERT t SELECT n, 'v' FROM " + numbers(50));
        p.from.execute("ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION OFF");
        assertThat(p.source.validate()).containsOnlyKeys("connection.url");
        assertThat(p.source.with("snapshot.isolation.mode", "read_committed").validate())
                .isEmpty();
        p.source.with("incremental.snapshot.chunk.size", 10).inStep().start();
        p.source.pollUntil(() -> p.topics.changes("t").size() == 15);
        p.mirror("DELETE t WHERE id % 7 = 0", "UPDATE t SET v = 'w' WHERE id % 3 = 0");
        p.source.pollUntil(() -> !p.source.offset("t").containsKey("needed_version"));
    }

    @Test
    @Timeout(value = 90, unit = TimeUnit.MINUTES)
    void readCommittedNoticesACleanupThatCouldHaveRunDuringItsRead() {
        p = new Pipeline(Destination.SQLSERVER).track("t", T);
        SteppedClock.Group clocks = new SteppedClock.Group();
        p.source
                .with("snapshot.isolation.mode", "read_committed")
                .clockedBy(clocks)
                .start();
        cycles(clocks);
        p.from.execute("INSERT t VALUES (1, 'a')");
        clocks.stepAll();
        SqlServer.shared().expireHistory(p.from);
        clocks.stepAll();
        assertThat(p.source.awaitFailure()).hasMessageContaining("cleanup");
    }

    @Test
    void offsetsAreValidatedAndCanSendChangesAgain() {
        p = new Pipeline(Destination.POSTGRES).track("t", T);
        p.source.start();
        p.mirror();
        Map<String, Object> earlier = new HashMap<>(p.source.offset("t"));
        p.mirror("INSERT t VALUES (1, 'a')");
        p.source.stop();
        assertThatThrownBy(() -> p.source.alterOffset("T", earlier)).hasMessageContainingAll("[T]", "letter case");
        assertThatThrownBy(() -> p.source.alterOffset("t", Map.of("version", 1)))
                .hasMessageContaining("malformed");
        assertThatThrownBy(() ->
                        p.sink.with("topics.regex", "p\\..*").alterOffsets(Map.of(new TopicPartition("typo", 0), 1L)))
                .hasMessageContaining("doesn't read the topic typo");

        p.source.alterOffset("t", earlier);
        p.source.start();
        p.mirror();
        assertThat(p.topics.transcript("t")).containsExactly("c id=1 v=a", "c id=1 v=a");
    }

    private void cycles(SteppedClock.Group clocks) {
        for (int i = 0; i < 3; i++) {
            clocks.stepAll();
            p.source.poll();
        }
    }
}
