package io.ctsync.sink.layout.table;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.model.Change;
import io.ctsync.sink.model.DecodedRecord;
import io.ctsync.sink.model.RowCounts;
import io.ctsync.sink.schema.DestinationTables;
import io.ctsync.sink.state.SyncLog;
import io.ctsync.sink.state.UnitOfWork;
import io.ctsync.sink.write.RefusedWriteException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deals with the table layout's bad rows: it sets each aside in Connect's dead-letter queue, or stops and names the first.
 *
 * @param deadLetters null to stop at a bad row
 */
public record BadRecordHandler(
        SinkConfig config,
        UnitOfWork work,
        DestinationTables tables,
        TableLayout layout,
        @Nullable ErrantRecordReporter deadLetters) {
    private static final Logger LOG = LoggerFactory.getLogger(BadRecordHandler.class);

    public void write(List<DecodedRecord> batch) throws SQLException {
        Exception failure = attempt(batch, List.of());
        if (failure == null) {
            return;
        }
        if (deadLetters != null) {
            // Someone may have altered the table to take such rows.
            tables.forget();
            isolate(batch, deadLetters);
        } else if (failure instanceof SQLException refused) {
            throw refused instanceof RefusedWriteException refusal ? layout.withKey(refusal) : refused;
        } else {
            throw (DataException) failure;
        }
    }

    /** Each half commits with its offsets, in order, so a crash in between loses nothing. */
    private void isolate(List<DecodedRecord> batch, ErrantRecordReporter reporter) throws SQLException {
        if (batch.size() > 1) {
            for (List<DecodedRecord> half : SqlSession.inGroups(batch, (batch.size() + 1) / 2)) {
                if (attempt(half, List.of()) != null) {
                    isolate(half, reporter);
                }
            }
            return;
        }
        // The record is tried once more, since a duplicate key can also be a race with another task.
        Exception failure = attempt(batch, List.of());
        if (failure != null) {
            reject(batch.get(0), failure, reporter);
        }
    }

    private void reject(DecodedRecord event, Exception failure, ErrantRecordReporter reporter) throws SQLException {
        String reason = failure instanceof SQLException refused
                ? config.endpoint().describe(refused)
                : String.valueOf(failure.getMessage()).replace(", and restart the task", "");
        try {
            // The report is awaited, since the offset that is committed next puts the record out of reach.
            reporter.report(requireNonNull(event.record()), new DataException(reason))
                    .get();
        } catch (ExecutionException | InterruptedException e) {
            throw new ConnectException("Can't write to the dead-letter queue. Restart the task once that is fixed.", e);
        }
        Change change = event.change();
        String detail =
                "Offset " + event.offset() + " of " + event.partition() + " went to the dead-letter queue: " + reason;
        LOG.warn("{}", detail);
        List<SyncLog.Entry> remark = List.of(SyncLog.Entry.at(
                change == null ? event.partition().topic() : change.table().origin(),
                change == null ? 0 : change.versions().toVersion(),
                RowCounts.NONE,
                SyncLog.Status.REJECTED,
                detail));
        if (change == null
                || change.action() != Change.Action.UPSERT
                || attempt(List.of(event.asking(change.spared())), remark) != null) {
            layout.write(List.of(event.asking(null)), remark);
        }
    }

    /** Returns the failure if a row is to blame, after rolling back. */
    private @Nullable Exception attempt(List<DecodedRecord> batch, List<SyncLog.Entry> remarks) throws SQLException {
        try {
            layout.write(batch, remarks);
            return null;
        } catch (DataException | SQLException e) {
            if (e instanceof SQLException refused && !layout.isToBlameOnRows(refused)) {
                throw refused;
            }
            work.rollback();
            return e;
        }
    }
}
