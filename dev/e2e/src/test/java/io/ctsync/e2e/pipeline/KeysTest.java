package io.ctsync.e2e.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Samples;
import io.ctsync.testkit.SqlServer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows are matched as the source matches them. */
class KeysTest {
    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    @ParameterizedTest
    @EnumSource
    void everyTypeWorksAsAKeyInEitherDirection(Destination destination) {
        p = new Pipeline(destination);
        List<Samples.Type> types =
                Samples.common().stream().filter(Samples.Type::canBeKey).toList();
        for (int i = 0; i < types.size(); i++) {
            Samples.Type type = types.get(i);
            String table = "t" + i;
            p.track(
                    table,
                    "v int, n int, k " + type.declaration() + " NOT NULL, PRIMARY KEY (k"
                            + (i % 2 == 0 ? " DESC, n)" : ", n DESC)"),
                    type.values().stream()
                            .flatMap(value -> Stream.of(1, 2)
                                    .map(n -> "INSERT " + table + " VALUES (0, " + n + ", " + type.cast(value) + ")"))
                            .toArray(String[]::new));
        }
        p.sink.with("postgres.inexact.handling.mode", "text");
        p.source.with("incremental.snapshot.chunk.size", 1).start();
        p.mirror();
        for (int i = 0; i < types.size(); i++) {
            assertThat(p.topics.changes("t" + i))
                    .as(types.get(i).declaration())
                    .hasSize(2 * types.get(i).values().size());
        }
        p.mirror(IntStream.range(0, types.size())
                .mapToObj(i -> "UPDATE t" + i + " SET n = n + 1, v = n")
                .toArray(String[]::new));
    }

    @ParameterizedTest
    @EnumSource
    void aComputedKeyIsMatchedAndNeverWritten(Destination destination) {
        String columns = "n int IDENTITY, id AS ISNULL(n * 10, 0) PERSISTED PRIMARY KEY, v int";
        p = new Pipeline(destination).track("t", columns, "INSERT t (v) VALUES (1), (2), (3)", "DELETE t WHERE v = 1");
        p.prepare(
                "t",
                columns,
                "n int GENERATED ALWAYS AS IDENTITY, id int GENERATED ALWAYS AS (n * 10) STORED PRIMARY KEY, v int");
        p.source.start();
        p.mirror();
        p.mirror("INSERT t (v) VALUES (4)", "UPDATE t SET v = 20 WHERE id = 20", "DELETE t WHERE id = 30");

        assertThat(p.rows("SELECT n, id, v FROM dbo.t")).containsExactly("2|20|20", "4|40|4");
    }

    @ParameterizedTest
    @CsvSource({
        "SQLSERVER, forward",
        "SQLSERVER, backward",
        "SQLSERVER, together",
        "POSTGRES, forward",
        "POSTGRES, backward",
        "POSTGRES, together"
    })
    void keysThatDifferOnlyAsBytesAreOneRowInAnyOrderOfPartitions(Destination destination, String order) {
        p = new Pipeline(destination)
                .track(
                        "t",
                        "k varchar(9) COLLATE Latin1_General_CI_AS PRIMARY KEY, v int",
                        "INSERT t VALUES ('ab', 1), ('cd', 1), ('ef', 1), ('gh', 1)");
        p.topics.partitions(6);
        p.source.start().catchUp("t");
        p.from.execute(
                "BEGIN TRAN; DELETE t WHERE k = 'ab'; INSERT t VALUES ('AB ', 2); COMMIT",
                "UPDATE t SET k = UPPER(k) WHERE k > 'b'",
                "DELETE t WHERE k = 'cd'");
        p.source.catchUp("t");
        p.from.execute("INSERT t VALUES ('Cd', 3)", "DELETE t WHERE k = 'ef'");
        p.source.catchUp("t");

        List<TopicPartition> partitions = new ArrayList<>(p.topics.partitions());
        if (!order.equals("forward")) {
            Collections.reverse(partitions);
        }
        SqlSession.inGroups(partitions, order.equals("together") ? partitions.size() : 1)
                .forEach(p.sink::drain);
        assertThat(p.rows("SELECT k, v FROM dbo.t")).containsExactly("AB |2", "Cd|3", "GH|1");
    }

    @ParameterizedTest
    @EnumSource
    void collationsMayAllDiffer(Destination destination) {
        p = new Pipeline(
                SqlServer.shared().createDatabase("Japanese_CI_AS"),
                destination == Destination.SQLSERVER
                        ? SqlServer.shared().createDatabase("Latin1_General_CS_AS")
                        : destination.createDatabase());
        p.track(
                "t",
                "k varchar(9) COLLATE Cyrillic_General_CI_AS PRIMARY KEY, v varchar(9)",
                "INSERT t VALUES (N'ж', N'日本'), (N'я', N'語'), (N'z', '')");
        p.source.with("incremental.snapshot.chunk.size", 1).start();
        p.mirror();
        p.mirror("UPDATE t SET k = N'Ж' WHERE k = N'ж'", "DELETE t WHERE k = N'я'");

        assertThat(p.rows("SELECT k, v FROM dbo.t")).containsExactly("z|", "Ж|日本");
    }

    @ParameterizedTest
    @EnumSource
    void aCaseSensitiveSourceKeepsBothKeys(Destination destination) {
        p = new Pipeline(SqlServer.shared().createDatabase("Latin1_General_CS_AS"), destination.createDatabase());
        p.track("t", "k varchar(9) PRIMARY KEY, v int", "INSERT t VALUES ('a', 1), ('A', 2)")
                .source
                .with("incremental.snapshot.chunk.size", 1)
                .start();
        p.mirror();
        p.mirror("UPDATE t SET v = 3 WHERE k = 'A'");

        assertThat(p.rows("SELECT k, v FROM dbo.t")).containsExactly("A|3", "a|1");
    }

    @ParameterizedTest
    @EnumSource
    void aDestinationThatWouldMergeKeysIsRefused(Destination destination) {
        p = new Pipeline(destination)
                .track("t", "k varchar(9) COLLATE Latin1_General_CS_AS PRIMARY KEY", "INSERT t VALUES ('a'), ('A')");
        if (destination == Destination.POSTGRES) {
            p.to.execute("CREATE EXTENSION citext");
        }
        p.prepare("t", "k varchar(9) COLLATE Latin1_General_CI_AS PRIMARY KEY", "k citext PRIMARY KEY");
        p.source.start();

        assertThatThrownBy(p::sync).hasMessageContainingAll("key column k of dbo.t", "Latin1_General_CS_AS");
    }

    @ParameterizedTest(name = "in one batch: {0}")
    @ValueSource(booleans = {false, true})
    void keysThatOnlyTheDestinationFindsEqualStopTheSink(boolean oneBatch) {
        p = new Pipeline(Destination.SQLSERVER)
                .track(
                        "t",
                        "k nvarchar(9) COLLATE Latin1_General_100_BIN2 PRIMARY KEY",
                        "INSERT t VALUES (N'a'), (N'x')");
        p.prepare("t", "k nvarchar(9) COLLATE Latin1_General_CS_AS PRIMARY KEY", "");
        p.source.start().catchUp("t");
        if (!oneBatch) {
            p.mirror();
        }

        assertThatThrownBy(() -> p.sync("INSERT t VALUES (N'ａ')"))
                .hasMessageContainingAll("equals another key", "COLLATE Latin1_General_100_BIN2");
    }

    @Test
    void postgresRefusesACollationThatItCannotFollow() {
        p = new Pipeline(Destination.POSTGRES)
                .track("t", "k nvarchar(9) COLLATE Japanese_CI_AI PRIMARY KEY", "INSERT t VALUES ('a')");
        p.source.start();

        assertThatThrownBy(p::sync).hasMessageContainingAll("Japanese_CI_AI", "accents");
    }
}
