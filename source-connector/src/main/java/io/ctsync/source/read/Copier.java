package io.ctsync.source.read;

import io.ctsync.common.model.Column;
import io.ctsync.common.record.Notice;
import io.ctsync.source.position.Position;
import io.ctsync.source.record.RowEvent;
import io.ctsync.source.record.TableRecords;
import io.ctsync.source.sql.Query;
import io.ctsync.source.sql.TableSql;
import java.sql.SQLException;
import java.util.List;

/** Copies one table in one shape, a chunk at a time, and announces the end. */
final class Copier {
    private final HiddenRowCheck hiddenRows;
    private final TableSql sql;
    private final RowEvents events;
    private final TableRecords records;
    private final Outlet outlet;

    Copier(TableSql sql, List<Column> columns, TableRecords records, Outlet outlet, HiddenRowCheck hiddenRows) {
        this.hiddenRows = hiddenRows;
        this.sql = sql;
        this.events = new RowEvents(columns);
        this.records = records;
        this.outlet = outlet;
    }

    /** @param end the state after the last row */
    void sendChunk(Snapshot snapshot, Allowance allowance, Position.State end) throws SQLException {
        Position.Copy from = outlet.position().copy();
        if (from.key().isEmpty()) {
            outlet.beginReceipts();
        }
        Pass pass = new Pass(
                records,
                outlet,
                snapshot,
                event -> outlet.position()
                        .with(new Position.Copy(
                                from.state(),
                                records.keyOf(event),
                                outlet.position().copy().rows() + (event.isDelete() ? 0 : 1))));
        if (readAfter(from.key(), from.state() == Position.State.REFILTERING, pass, allowance)) {
            hiddenRows.beforeEndOfCopy(snapshot, from.rows() + pass.count());
            pass.finish(last -> last.with(last.copy().endedAs(end)));
        } else {
            pass.flush();
        }
    }

    /** For the table layout, once every receipt is in. It may first have to send some rows again, and be called again. */
    void close(Snapshot snapshot) throws SQLException {
        Receipts receipts = outlet.receipts();
        Position position = outlet.position();
        int repeats = position.identity().fullCopy() && position.copy().rows() > 0 ? receipts.rowsToRepeat() : 0;
        if (repeats == 0) {
            outlet.sendNotice(
                    records,
                    new Notice.CopyFinished(position.copy().rows(), position.topic(), receipts.ends()),
                    snapshot.now(),
                    position.with(position.copy().endedAs(Position.State.DONE)));
            return;
        }
        for (int depth = Math.max(1, receipts.lastRepeated().size()); depth > 0; depth--) {
            Query query = sql.chunk(repeats, receipts.lastRepeated(), depth, false);
            List<Object> before = receipts.lastRepeated();
            snapshot.session().forEach(query.sql(), query.parameters(), row -> {
                RowEvent event = events.copied(row);
                outlet.send(records, event, snapshot.now(), null);
                receipts.repeated(records.keyOf(event));
            });
            if (!receipts.lastRepeated().equals(before)) {
                return;
            }
        }
        receipts.repeatedEveryRow();
    }

    /** Returns whether it reached the table's end. */
    private boolean readAfter(List<Object> key, boolean withFilteredRows, Pass pass, Allowance allowance)
            throws SQLException {
        for (int depth = Math.max(1, key.size()); depth > 0 && allowance.rows() > 0; depth--) {
            pass.read(sql.chunk(allowance.rows(), key, depth, withFilteredRows), events::copied, allowance::take);
        }
        return allowance.rows() > 0;
    }
}
