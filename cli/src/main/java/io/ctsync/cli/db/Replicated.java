package io.ctsync.cli.db;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.TableName;
import io.ctsync.common.sqlserver.CatalogColumn;
import io.ctsync.common.wire.RecordVersion;
import io.ctsync.sink.model.SourceTable;
import io.ctsync.source.catalog.CatalogTable;
import io.ctsync.source.config.RowFilter;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A source table, with the columns that the source sends and the topic that it sends them to.
 *
 * @param columns all that it has
 * @param stamp what its next records will have in common, as far as a destination's table depends on it
 */
public record Replicated(
        CatalogTable catalog,
        List<CatalogColumn> columns,
        SourceTable sent,
        @Nullable RowFilter filter,
        RecordVersion stamp) {
    public TableName name() {
        return catalog.name();
    }

    public List<Column> key() {
        return Column.keyOf(sent.columns());
    }

    /** The columns that aren't sent. */
    public List<Column> withheld() {
        return columns.stream()
                .map(CatalogColumn::column)
                .filter(column -> !sent.columns().contains(column))
                .toList();
    }

    /** Whether cleanup may have removed changes that came after this version. */
    public boolean hasForgotten(@Nullable Long version) {
        return version != null && version < retainedSince(null);
    }

    /** The oldest version that Change Tracking can answer from, if that is later than this one. */
    public long retainedSince(@Nullable Long version) {
        return Math.max(
                Objects.requireNonNullElse(version, 0L), Objects.requireNonNullElse(catalog.minValidVersion(), 0L));
    }
}
