package io.ctsync.sink.state;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicaTest {
    private static final Replica WHOLE = replica("dbo.t", 10, 1, 5);

    private static Replica replica(String table, long tableId, long homeId, long generation) {
        String[] name = table.split("\\.");
        Feed feed = new Feed(new TableName(name[0], name[1]), new Origin("p", "shop", new TableName("dbo", "t")));
        return new Replica(feed, tableId, homeId, generation, true, "");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "the same table,                     dbo.t,    10, 1, 5, true,  true",
        "a partition that is behind,         dbo.t,    10, 1, 4, true,  true",
        "a table renamed with its mapping,   dbo.u,    10, 1, 5, true,  false",
        "a database restored from a dump,    dbo.t,    20, 2, 5, true,  true",
        "a table that took the name,         dbo.t,    11, 1, 5, true,  false",
        "another mapping,                    public.t, 11, 1, 5, true,  false",
        "another mapping after a restore,    public.t, 10, 2, 5, true,  false",
        "another mapping with a new copy,    public.t, 11, 1, 6, true,  true",
        "another mapping with a new start,   public.t, 11, 1, 6, false, false"
    })
    void aTableStaysWholeOnlyIfItGotTheEarlierRecordsOrGetsACopy(
            String situation, String table, long tableId, long homeId, long generation, boolean isCopy, boolean whole) {
        Replica now = replica(table, tableId, homeId, generation);
        assertThat(Replica.after(WHOLE, now, isCopy, "").isWhole()).isEqualTo(whole);
    }

    @Test
    void onlyALaterCopyLiftsTheMark() {
        Replica marked = Replica.after(WHOLE, WHOLE, true, "A column is gone.");
        Replica later = replica("dbo.t", 10, 1, 6);
        assertThat(Replica.after(marked, WHOLE, true, "").needsCopy()).isEqualTo("A column is gone.");
        assertThat(Replica.after(marked, later, false, "").isWhole()).isFalse();
        assertThat(Replica.after(marked, later, true, "")).isEqualTo(later);
    }
}
