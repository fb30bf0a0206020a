package io.ctsync.source.read;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.model.Column;
import io.ctsync.common.record.ControlRecord;
import io.ctsync.common.record.Notice;
import io.ctsync.common.tsql.ValueReader;
import io.ctsync.common.types.ContentDigest;
import io.ctsync.source.position.Position;
import io.ctsync.source.record.RowEvent;
import io.ctsync.source.record.TableRecords;
import io.ctsync.source.sql.Query;
import io.ctsync.source.sql.TableSql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Reads the changes and the content of one table in one shape. */
final class RowReader {
    /** The server works through a whole backlog to resume it, so a turn lasts this many times as long as that took. */
    private static final int TURN_PER_START = 5;

    private final TableSql sql;
    private final List<Column> columns;
    private final RowEvents events;
    private final TableRecords records;
    private final Outlet outlet;
    private final Copier copier;
    private final HiddenRowCheck hiddenRows;

    RowReader(HiddenRowCheck hiddenRows, TableSql sql, List<Column> columns, TableRecords records, Outlet outlet) {
        this.hiddenRows = hiddenRows;
        this.sql = sql;
        this.columns = columns;
        this.events = new RowEvents(columns);
        this.records = records;
        this.outlet = outlet;
        this.copier = new Copier(sql, columns, records, outlet, hiddenRows);
    }

    Copier copier() {
        return copier;
    }

    List<Column> columns() {
        return columns;
    }

    /**
     * An earlier attempt may have sent rows and died before Connect stored any offset. For the consumers that don't sweep,
     * a table starts with the deletes that Change Tracking still remembers.
     */
    void sendRememberedDeletes(Snapshot snapshot, long minValidVersion) throws SQLException {
        Query query = sql.deletes(minValidVersion);
        snapshot.session().forEach(query.sql(), query.parameters(), row -> {
            if (!RowEvents.lacksItsRow(row)) {
                outlet.send(records, events.change(row), snapshot.now(), null);
            }
        });
    }

    /**
     * Returns whether it sent them all.
     *
     * @param rowsPerTurn after how many it may make way for other tables
     */
    boolean sendChanges(Snapshot snapshot, long rowsPerTurn, Pace pace) throws SQLException {
        Position from = outlet.position();
        long upto = snapshot.now().version();
        Query query = sql.changes(from.version(), upto, from.changes().key(), snapshot.showsCommitTimes());
        Pass pass = new Pass(
                records,
                outlet,
                snapshot,
                event -> from.with(snapshot.reached(
                        from.changes(), requireNonNull(event.changeVersion()) - 1, records.keyOf(event))));
        hiddenRows.beforeChanges(snapshot);
        long start = pace.nanos();
        AtomicLong turnNanos = new AtomicLong();
        boolean complete = pass.read(query, row -> change(row, snapshot), event -> {
            if (pass.count() == 0) {
                turnNanos.set((pace.nanos() - start) * TURN_PER_START);
            }
            return pass.count() < rowsPerTurn || pace.nanos() - start < turnNanos.get();
        });
        if (complete && pass.count() > 0) {
            pass.finish(last -> from.with(snapshot.reached(from.changes(), upto, List.of())));
        } else {
            pass.flush();
        }
        return complete;
    }

    private RowEvent change(ResultSet row, Snapshot snapshot) throws SQLException {
        if (RowEvents.lacksItsRow(row)) {
            hiddenRows.changeLacksItsRow(snapshot);
        }
        return events.change(row);
    }

    boolean hasSurvivors(Snapshot snapshot) throws SQLException {
        Query query = sql.survivors(outlet.position().version());
        return snapshot.session().exists(query.sql(), query.parameters());
    }

    Notice.Content digest(Snapshot snapshot) throws SQLException {
        ContentDigest digest = new ContentDigest(columns);
        snapshot.session()
                .forEach(
                        sql.allRows(),
                        List.of(),
                        row -> digest.add(records.asReceived(events.values(new ValueReader(row, 1)))));
        return digest.result();
    }

    void announce(Snapshot snapshot, Notice notice) {
        outlet.sendNotice(records, notice, snapshot.now(), outlet.position());
    }

    void sendPosition(Snapshot snapshot, Position position) {
        outlet.sendControl(records, ControlRecord.POSITION, snapshot.now(), position);
    }
}
