package io.ctsync.source.table;

import io.ctsync.common.model.Column;
import io.ctsync.common.sqlserver.ValueReader;
import io.ctsync.common.wire.Envelope;
import io.ctsync.source.emit.RowEvent;
import io.ctsync.source.sql.TableSql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes apart the rows that {@link TableSql}'s queries give. */
final class RowEvents {
    private final List<Column> columns;
    private final int[] keyIndexes;

    RowEvents(List<Column> columns) {
        this.columns = columns;
        this.keyIndexes = Column.keyIndexes(columns);
    }

    /** Whether a change that isn't a delete has no row. */
    static boolean lacksItsRow(ResultSet row) throws SQLException {
        return !"D".equals(row.getString(2)) && row.getInt(4) == TableSql.ABSENT;
    }

    RowEvent change(ResultSet row) throws SQLException {
        long version = row.getLong(1);
        boolean inserted = "I".equals(row.getString(2));
        LocalDateTime committed = row.getObject(3, LocalDateTime.class);
        Long commitTimeMs =
                committed == null ? null : committed.toInstant(ZoneOffset.UTC).toEpochMilli();
        boolean present = row.getInt(4) == TableSql.PRESENT;
        ValueReader reader = new ValueReader(row, 5);
        @Nullable Object[] trackedKey = new Object[columns.size()];
        for (int index : keyIndexes) {
            trackedKey[index] = reader.read(columns.get(index).type());
        }
        // The row's own key wins: Change Tracking may still have another spelling of it.
        return present
                ? new RowEvent(
                        inserted ? Envelope.CREATE : Envelope.UPDATE, reader.read(columns), version, commitTimeMs)
                : new RowEvent(Envelope.DELETE, trackedKey, version, commitTimeMs);
    }

    RowEvent copied(ResultSet row) throws SQLException {
        boolean passes = row.getInt(1) == 1;
        @Nullable Object[] values = new ValueReader(row, 2).read(columns);
        for (int i = 0; !passes && i < values.length; i++) {
            values[i] = columns.get(i).isKey() ? values[i] : null;
        }
        return new RowEvent(passes ? Envelope.READ : Envelope.DELETE, values, null, null);
    }
}
