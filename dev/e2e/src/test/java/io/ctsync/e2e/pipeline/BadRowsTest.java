package io.ctsync.e2e.pipeline;

import static io.ctsync.e2e.harness.Pipeline.T;
import static io.ctsync.e2e.harness.Pipeline.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** A row that can't be sent or applied is named or set aside, and no other is lost. */
class BadRowsTest {
    private Pipeline p;

    @AfterEach
    void close() {
        p.close();
    }

    /** Row 13 breaks a check at the destination, which also has an older image of it. */
    private void oneBadRow(Layout layout, Destination destination) {
        p = layout.pipeline(destination)
                .track("t", T, "INSERT t SELECT n, 'v' FROM " + numbers(30), "UPDATE t SET v = 'bad' WHERE id = 13");
        String check = " CONSTRAINT no_bad CHECK (v <> 'bad')";
        p.prepare("t", "id int PRIMARY KEY, v nvarchar(5)" + check, "id int PRIMARY KEY, v varchar(5)" + check);
        p.to.execute("INSERT INTO dbo.t VALUES (13, 'old'), (99, 'extra')");
        p.sink.with("delete.extra.rows", true);
    }

    @ParameterizedTest
    @EnumSource
    void justTheFailingRowsGoToTheDeadLetterQueue(Destination destination) {
        oneBadRow(Layout.TABLE, destination);
        p.from.execute("UPDATE t SET v = 'secret, and too long' WHERE id = 20");
        p.sink.with("errors.tolerance", "all").with("errors.deadletterqueue.topic.name", "dead");
        p.source.start();
        p.sync();
        assertThat(p.sink.deadLetters().entrySet())
                .extracting(letter -> ((Struct) letter.getKey().key()).get("id") + " " + letter.getValue())
                .satisfiesExactlyInAnyOrder(
                        reason -> assertThat(reason).startsWith("13 ").contains("no_bad"),
                        reason -> assertThat(reason)
                                .startsWith("20 ")
                                .contains("too long")
                                .doesNotContain("secret"));
        assertThat(p.rows("SELECT id FROM dbo.t WHERE v = 'v'")).hasSize(28);
        assertThat(p.rows("SELECT id, v FROM dbo.t WHERE v <> 'v'")).containsExactly("13|old");
        assertThat(p.rows("SELECT status FROM ctsync.ctsync_log WHERE status = 'REJECTED'"))
                .hasSize(2);

        p.sink.close();
        p.mirror("UPDATE t SET v = 'fine' WHERE id IN (13, 20)");
        assertThat(p.sink.deadLetters()).hasSize(2);
    }

    @Test
    void aRecordThatIsNoChangeAtAllIsSetAsideToo() {
        p = new Pipeline(Destination.POSTGRES).track("t", T, "INSERT t VALUES (1, 'a')");
        p.sink.with("errors.tolerance", "all").with("errors.deadletterqueue.topic.name", "dead");
        Schema keyless = SchemaBuilder.struct()
                .name("Junk")
                .field("text", Schema.STRING_SCHEMA)
                .build();
        p.topics.append(new SourceRecord(null, null, "p.junk", keyless, new Struct(keyless).put("text", "x")));
        p.source.start();
        p.mirror();
        assertThat(p.sink.deadLetters().values()).singleElement().asString().contains("p.junk", "no primary key");
    }

    @ParameterizedTest
    @MethodSource("io.ctsync.e2e.harness.Layout#everywhere")
    void otherwiseTheSinkNamesTableAndKeyAndResumesOnceItIsFixed(Layout layout, Destination destination) {
        oneBadRow(layout, destination);
        if (layout == Layout.TABLE) {
            // With no queue to go to, a tolerated row would be lost.
            p.sink.with("errors.tolerance", "all");
        }
        p.source.start();
        assertThatThrownBy(p::mirror).hasMessageContainingAll("dbo.t at key (id=13)", "no_bad");
        p.to.execute("ALTER TABLE dbo.t DROP CONSTRAINT no_bad");
        p.mirror();
    }

    @ParameterizedTest
    @EnumSource
    void theServersMessageLosesItsValues(Destination destination) {
        p = new Pipeline(destination).track("t", T, "INSERT t VALUES (1, 'secret'), (2, 'secret')");
        p.topics.partitions(1);
        p.prepare("t", T + " UNIQUE", "id int PRIMARY KEY, v text UNIQUE");
        p.source.start();
        assertThatThrownBy(p::sync)
                .hasMessageContainingAll("at key (id=2)", "topic.layout=publication")
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @EnumSource
    void batchesAreBoundedInBytesAndARowAboveTheLimitIsNamed(Layout layout) {
        p = layout.pipeline(Destination.POSTGRES)
                .track(
                        "t",
                        "id int PRIMARY KEY, body nvarchar(max)",
                        "INSERT t SELECT n, REPLICATE(CAST(N'x' AS nvarchar(max)), CASE WHEN n = 100 THEN 1100000 ELSE 400000 END) FROM "
                                + numbers(100));
        p.source.start();
        assertThat(p.source.awaitFailure())
                .hasMessageContainingAll(
                        "dbo.t at key (id=100)", "producer.override.max.request.size", "max.message.bytes");
        assertThat(p.source.largestPoll()).isLessThan(15);

        p.source.with("producer.override.max.request.size", 2_000_000).restart();
        p.source.catchUp("t");
        while (!p.sink.deliver(10)) {
            assertThat(p.sink.retries()).isZero();
        }
        assertThat(p.rows("SELECT COUNT(*), SUM(LENGTH(body)) FROM dbo.t")).containsExactly("100|40700000");
        assertThat(p.rows("SELECT rows_inserted FROM ctsync.ctsync_log"))
                .allMatch(rows -> Integer.parseInt(rows) < (layout == Layout.TABLE ? 25 : 90));
    }
}
