package io.ctsync.e2e.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What the sink keeps stays in proportion, and large rows pass. */
class GrowthTest {
    private static final String EVERYWHERE = "io.ctsync.e2e.harness.Layout#everywhere";

    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    private int ledgerEntries() {
        String name = p.rows("SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_NAME LIKE 'ctsync_keys%'")
                .get(0);
        return p.rows("SELECT generation FROM ctsync." + name).size();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void deletedKeysLeaveNothingBehind(Layout layout, Destination destination) {
        p = layout.pipeline(destination).track("t", "id varchar(9) PRIMARY KEY", "INSERT t VALUES ('stays')");
        p.topics.partitions(3);
        p.source.start();
        p.mirror("INSERT t SELECT CAST(n AS varchar(9)) FROM " + Pipeline.numbers(8000));
        p.mirror("DELETE t WHERE id <> 'stays'");
        p.sink.round();

        assertThat(ledgerEntries()).isLessThanOrEqualTo(1);
        p.mirror("UPDATE t SET id = 'STAYS'");
    }

    @ParameterizedTest
    @EnumSource
    void aDeletedKeyIsRememberedWhileAPartitionIsBehind(Destination destination) {
        p = new Pipeline(destination).track("t", "id varchar(9) PRIMARY KEY");
        p.topics.partitions(2);
        p.source.start();
        p.mirror();
        for (String statement : List.of(
                "INSERT t SELECT 'k' + CAST(n AS varchar(9)) FROM " + Pipeline.numbers(40),
                "UPDATE t SET id = UPPER(id)",
                "DELETE t")) {
            p.from.execute(statement);
            p.source.catchUp("t");
        }
        List<TopicPartition> first = p.topics.partitions().stream()
                .filter(partition -> partition.partition() == 0)
                .toList();
        p.sink.drain(first);
        p.topics.pass(Duration.ofMinutes(1));
        p.sink.drain(first);
        assertThat(ledgerEntries()).isPositive();

        p.mirror();
        p.sink.round();
        assertThat(ledgerEntries()).isZero();
    }

    @ParameterizedTest
    @MethodSource(EVERYWHERE)
    void aLargeRowArrivesWhole(Layout layout, Destination destination) {
        int size = 20 << 20;
        p = layout.pipeline(destination)
                .track("t", "id int PRIMARY KEY, b varbinary(max), s nvarchar(max)", "INSERT t (id) VALUES (0)");
        p.source.with("max.row.bytes", 4 * size).start();
        p.mirror();
        String large = "REPLICATE(CAST('a' AS varchar(max)), " + size / 2 + ")";
        p.from.execute("INSERT t VALUES (1, CAST(" + large + " AS varbinary(max)), " + large
                + " + REPLICATE(CAST(N'\\😀' AS nvarchar(max)), 20000))");
        p.source.catchUp("t");

        p.sink.drain();

        assertThat(p.rows(destination.pick("SELECT DATALENGTH(b), RIGHT(s, 3)", "SELECT length(b), right(s, 2)")
                        + " FROM dbo.t WHERE id = 1"))
                .containsExactly(size / 2 + "|\\😀");
    }
}
