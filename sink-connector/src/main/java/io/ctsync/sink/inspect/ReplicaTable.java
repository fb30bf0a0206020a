package io.ctsync.sink.inspect;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.Kind;
import io.ctsync.common.model.TableName;
import io.ctsync.common.wire.SentTable;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.schema.TablePlan;
import io.ctsync.sink.state.ColumnLineage;
import java.util.List;
import java.util.Set;

/** A source table's counterpart at the destination, as it is now. */
public final class ReplicaTable {
    /**
     * @param isComparable false where the destination pads or reformats its values
     * @param isRounded whether the sink is set to store only the nearest value
     */
    public record Counterpart(Column source, boolean isComparable, boolean isRounded) {}

    private final SentTable source;
    private final TablePlan plan;
    private final boolean exact;

    ReplicaTable(SentTable source, TablePlan plan, boolean exact) {
        this.source = source;
        this.plan = plan;
        this.exact = exact;
    }

    public TableName name() {
        return plan.table();
    }

    public boolean exists() {
        return plan.exists();
    }

    public boolean isMirror() {
        return plan.binding().isMirror();
    }

    /** The source's columns that the sink writes, with the key's first. */
    public List<Counterpart> columns() {
        return plan.binding().columns().stream()
                .map(column -> {
                    boolean timeAsText = column.target().type().family() == Kind.Family.TEXT
                            && Set.of(Kind.TIME, Kind.DATETIME2, Kind.DATETIMEOFFSET)
                                    .contains(column.source().type().kind());
                    return new Counterpart(column.source(), !column.isRewritten(), !exact && !timeAsText);
                })
                .toList();
    }

    /** The source's columns that have no counterpart. */
    public List<Column> absent() {
        return plan.absent();
    }

    /** Whether the sink has written this column before. */
    public boolean hasWritten(Column column) {
        ColumnLineage lineage = plan.feeds().from(source.origin()).orElse(null);
        return lineage != null
                && lineage.tableCreated() == source.stamp().tableCreated()
                && lineage.links().stream().anyMatch(link -> link.id() == column.id());
    }

    Binding binding() {
        return plan.binding();
    }
}
