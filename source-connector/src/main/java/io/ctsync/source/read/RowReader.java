package io.ctsync.source.read;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.TableName;
import io.ctsync.common.record.ControlRecord;
import io.ctsync.common.record.Notice;
import io.ctsync.common.tsql.ValueReader;
import io.ctsync.common.types.ContentDigest;
import io.ctsync.source.SourceConfig;
import io.ctsync.source.catalog.Concealment;
import io.ctsync.source.position.Position;
import io.ctsync.source.record.RowEvent;
import io.ctsync.source.record.TableRecords;
import io.ctsync.source.sql.Query;
import io.ctsync.source.sql.TableSql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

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
    private final TableName table;
    private final SourceConfig config;

    /** The last change that was found without its row. */
    private @Nullable String rowless;

    RowReader(
            TableName table,
            SourceConfig config,
            TableSql sql,
            List<Column> columns,
            TableRecords records,
            Outlet outlet) {
        this.table = table;
        this.config = config;
        this.sql = sql;
        this.columns = columns;
        this.events = new RowEvents(columns);
        this.records = records;
        this.outlet = outlet;
        this.copier = new Copier(sql, columns, records, outlet, this::requireEveryRow);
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
        boolean mayHideRows = new Concealment(snapshot.session(), config).mayHideRows(table);
        long start = pace.nanos();
        AtomicLong turnNanos = new AtomicLong();
        boolean complete = pass.read(query, row -> change(row, mayHideRows), event -> {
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

    /** Row-level security doesn't filter Change Tracking, so a change to a hidden row would go out as a delete. */
    private RowEvent change(ResultSet row, boolean mayHideRows) throws SQLException {
        boolean hidden = !mayHideRows && RowEvents.lacksItsRow(row);
        RowEvent event = events.change(row);
        if (!hidden) {
            return event;
        }
        String change = records.describe(event) + " in version " + event.changeVersion();
        if (change.equals(rowless)) {
            // The key is left out, since the policy guards it too.
            throw new ConnectException(Concealment.hiddenRows(
                            table, "Version " + event.changeVersion() + " wrote a row that the login doesn't get")
                    + " Then restart the task; it resumes where it stopped.");
        }
        // Outside a snapshot the row may just have been deleted, which a second reading shows.
        rowless = change;
        throw new SQLTransientException("A changed row of " + table + " was missing.");
    }

    private void requireEveryRow(Snapshot snapshot, long copied) throws SQLException {
        new Concealment(snapshot.session(), config)
                .ofRows(table, Column.keyOf(columns), copied)
                .ifPresent(problem -> {
                    throw new ConnectException(problem + " Then run ctsync resync " + table);
                });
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
