package io.ctsync.source.table;

import io.ctsync.common.Deadline;
import io.ctsync.common.check.Advice;
import io.ctsync.common.model.Column;
import io.ctsync.common.model.TableName;
import io.ctsync.source.catalog.HiddenDataCheck;
import io.ctsync.source.config.SourceConfig;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.connect.errors.ConnectException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stops a table of which row-level security hides rows. It doesn't filter Change Tracking, so a copy would lack those rows, and each
 * change to one would go out as a delete.
 */
final class HiddenRowCheck {
    private static final Logger LOG = LoggerFactory.getLogger(HiddenRowCheck.class);

    /** Outside a snapshot, a busy table's rows go missing all the time, and one count vouches for them this long. */
    private static final Duration RECOUNT = Duration.ofMinutes(10);

    private final SourceConfig config;
    private final TableName table;
    private final List<Column> key;
    private final boolean mayHideRows;
    private final Deadline recount;
    private boolean countIsDue;
    private boolean countFailed;
    private boolean hidRows;

    HiddenRowCheck(SourceConfig config, TableName table, List<Column> key, TaskClock clock) {
        this.config = config;
        this.table = table;
        this.key = key;
        this.mayHideRows = config.wantsVisibleRowsOnly(table);
        this.recount = new Deadline(clock::nanos, RECOUNT);
    }

    void beforeEndOfCopy(SnapshotTransaction snapshot, long copied) throws SQLException {
        count(snapshot, copied);
    }

    /** A copy that starts over because rows were hidden would otherwise read the whole table at every try. */
    void beforeChunk(SnapshotTransaction snapshot) throws SQLException {
        if (hidRows) {
            count(snapshot, 0);
        }
    }

    void beforeChanges(SnapshotTransaction snapshot) throws SQLException {
        if (countIsDue) {
            count(snapshot, 0);
            countIsDue = false;
            recount.restart();
        }
    }

    /** For an insert or an update whose row the login doesn't get. It returns only if that may be sent as a delete. */
    void changeLacksItsRow(SnapshotTransaction snapshot) throws SQLException {
        if (mayHideRows) {
            return;
        } else if (snapshot.isolated()) {
            // The key is left out, since the policy guards it too.
            throw new ConnectException(
                    HiddenDataCheck.hiddenRows(table, "a change wrote a row that the login doesn't get") + " "
                            + Advice.resync(table));
        } else if (recount.hasPassed()) {
            // The row may just have been deleted. The session is busy, so the count must wait for the next attempt.
            countIsDue = true;
            throw new SQLTransientException("A changed row of " + table + " was missing, so the table is counted.");
        }
    }

    /** A count that timed out would do so again, and the table would never get past it. */
    private void count(SnapshotTransaction snapshot, long seen) throws SQLException {
        if (countFailed) {
            countFailed = false;
            LOG.warn(
                    "{} couldn't be counted, so row-level security on it is noticed only when a hidden row changes.",
                    table);
            return;
        }
        countFailed = true;
        Optional<String> problem = new HiddenDataCheck(snapshot.session(), config).ofRows(table, key, seen);
        countFailed = false;
        hidRows = problem.isPresent();
        if (problem.isPresent()) {
            throw new ConnectException(problem.get() + " " + Advice.resync(table));
        }
    }
}
