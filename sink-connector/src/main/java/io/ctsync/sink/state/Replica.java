package io.ctsync.sink.state;

import io.ctsync.common.check.Advice;
import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why a sink takes a destination table to be whole: every record of this generation went into this very table.
 *
 * @param feed its table may be the procedure that takes the rows
 * @param tableId its object id or OID, or 0 for a procedure
 * @param homeId that of the table in which this is stored. Restoring a dump gives both a new one, and loses no row.
 * @param isMirror whether nobody but the sink has a reason to delete its rows
 * @param needsCopy why it isn't whole, or empty
 */
public record Replica(Feed feed, long tableId, long homeId, long generation, boolean isMirror, String needsCopy) {
    public static String lostColumns(String names) {
        return "The column " + names + " was dropped at the destination.";
    }

    /**
     * What holds once a record has been bound to a table, given what held before.
     *
     * @param now where that record goes, with its generation
     * @param isCopy whether that generation began with a copy
     * @param loss what the sink itself found missing at the destination, or empty
     */
    public static Replica after(@Nullable Replica before, Replica now, boolean isCopy, String loss) {
        if (before == null) {
            return now.needing(now.generation, loss);
        } else if (isCopy && now.generation > before.generation) {
            return now;
        }
        boolean sameId = before.homeId != now.homeId || before.tableId == now.tableId;
        boolean sameTable = now.tableId == 0 || (before.table().equals(now.table()) && sameId);
        String reason = !sameTable ? before.lossByGoingTo(now.table()) : !loss.isEmpty() ? loss : before.needsCopy;
        return now.needing(Math.max(before.generation, now.generation), reason);
    }

    /** What the sink would conclude if the next record of this generation went to that table. */
    public Replica at(TableName other, long otherId, long otherHomeId) {
        return after(
                this,
                new Replica(new Feed(other, source()), otherId, otherHomeId, generation, isMirror, ""),
                false,
                "");
    }

    /** Why a table of that name, which isn't this very one, lacks the earlier rows. */
    public String lossByGoingTo(TableName other) {
        return table().equals(other)
                ? "It was dropped or replaced at the destination."
                : "The earlier rows went to " + table() + ".";
    }

    public Origin source() {
        return feed.origin();
    }

    public TableName table() {
        return feed.table();
    }

    public boolean isWhole() {
        return needsCopy.isEmpty();
    }

    /** The one message for a table that isn't whole, whatever the cause. */
    public static String message(Object table, String reason, List<TableName> toCopy) {
        return "The table " + table + " needs a new copy. " + reason + " " + Advice.resync(toCopy);
    }

    private Replica needing(long ofGeneration, String reason) {
        return new Replica(feed, tableId, homeId, ofGeneration, isMirror, reason);
    }
}
