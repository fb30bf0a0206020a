package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Pipeline;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.testkit.SqlServer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Any name is carried, and none is ever run. */
class NamesTest {
    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    @ParameterizedTest
    @EnumSource
    void eachTableGetsItsOwnTopicAndKeepsItsName(Destination destination) {
        List<String> names = List.of(
                "Demo Co$Item$1f-2e",
                "User",
                "a]b",
                "x.y",
                "x_y",
                "x y",
                "顧客",
                "注文",
                "o'k\"?",
                "t]; DROP TABLE [User]; --",
                "ctsync_offsets",
                "1 {call}");
        p = new Pipeline(destination);
        names.forEach(name -> p.track(name, T, "INSERT " + Destination.SQLSERVER.quote(name) + " VALUES (1, 'a')"));
        assertThat(p.source
                        .with(
                                "table.include.list",
                                names.stream().map(name -> "dbo." + name).collect(joining(",")))
                        .validate())
                .isEmpty();
        p.source.start();
        p.mirror();
        p.mirror(names.stream()
                .map(Destination.SQLSERVER::quote)
                .map(name -> "INSERT " + name + " VALUES (2, 'b'); DELETE " + name + " WHERE id = 1")
                .toArray(String[]::new));

        assertThat(p.topics.names().stream()
                        .map(topic -> topic.replace('.', '_'))
                        .distinct())
                .hasSize(names.size() + 1);
    }

    @ParameterizedTest
    @EnumSource
    void columnsKeepTheirNames(Destination destination) {
        List<String> names = List.of(
                "No.",
                "No_",
                "No",
                "1st",
                "名前",
                "住所",
                "select",
                "a]b",
                "o'k\"?",
                "seq",
                "del",
                "c0",
                "op",
                "SYS_CHANGE_VERSION",
                "commit_time");
        p = new Pipeline(destination)
                .track(
                        "t",
                        names.stream()
                                        .map(name -> Destination.SQLSERVER.quote(name) + " int")
                                        .collect(joining(", ")) + ", PRIMARY KEY ([名前], [a]]b])",
                        "INSERT t VALUES ("
                                + IntStream.range(0, names.size())
                                        .mapToObj(Integer::toString)
                                        .collect(joining(", ")) + ")");
        p.source.start();
        p.mirror();
        p.mirror("UPDATE t SET [名前] = 99, [No.] = 98");

        assertThat(p.topics.transcript("t").get(0)).startsWith("r No__1=0 No_=1 No=2 _1st=3");
    }

    @Test
    void namesThatPostgresWouldCutOrReservesStayDistinct() {
        String stem = "é".repeat(40);
        p = new Pipeline(Destination.POSTGRES);
        for (String end : List.of("1", "2")) {
            p.track(
                    stem + end,
                    "id int PRIMARY KEY, " + stem + "a int, " + stem + "b int, xmin int",
                    "INSERT " + stem + end + " VALUES (" + end + ", 10, 20, 30)");
        }
        p.source.start();
        p.sync();

        assertThat(p.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'dbo'").stream()
                        .flatMap(table -> p.rows("SELECT * FROM dbo.\"" + table + "\"").stream()))
                .containsExactlyInAnyOrder("1|10|20|30", "2|10|20|30");
    }

    @Test
    void tablesThatDifferOnlyInCaseStayApart() {
        p = new Pipeline(
                SqlServer.shared().createDatabase("Latin1_General_CS_AS"), Destination.POSTGRES.createDatabase());
        p.track("t", "id int PRIMARY KEY, v int, V int", "INSERT t VALUES (1, 2, 3)")
                .track("T", T, "INSERT T VALUES (4, 'b')")
                .source
                .start();
        p.mirror();

        assertThat(p.rows("SELECT * FROM dbo.t")).containsExactly("1|2|3");
    }

    @Test
    void topicsThatKafkaWouldConfuseStayApart() {
        p = new Pipeline(Destination.SQLSERVER).track("a_b", T, "INSERT a_b VALUES (1, 'a')");
        p.from.execute(
                "CREATE SCHEMA dbo_a",
                "CREATE TABLE dbo_a.b (" + T + ")",
                "ALTER TABLE dbo_a.b ENABLE CHANGE_TRACKING",
                "INSERT dbo_a.b VALUES (2, 'b')");
        p.source.start().catchUp("b");
        p.mirror();

        Tables.assertEqual(p.from, p.to, "dbo_a", "b");
        assertThat(p.topics.names().stream()
                        .map(topic -> topic.replace('.', '_'))
                        .distinct())
                .hasSize(3);
    }
}
