package io.ctsync.sink.state;

import io.ctsync.common.model.TableName;
import io.ctsync.sink.dialect.Guard;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the destination remembers of a publication.
 *
 * @param left former members, whose rows no longer keep up with their foreign keys
 * @param suspended constraints that are off until their tables are consistent
 * @param made the source's constraints that the sink has created
 * @param edges the source's foreign keys that have a procedure at one end, and so don't show at the destination
 */
public record PublicationState(
        boolean consistent,
        List<TableName> members,
        List<TableName> copying,
        List<TableName> left,
        List<Guard> suspended,
        List<Made> made,
        List<Edge> edges) {
    public static final PublicationState NEW =
            new PublicationState(false, List.of(), List.of(), List.of(), List.of(), List.of(), List.of());

    /** A foreign key, as far as it decides which table is written first. */
    public record Edge(TableName child, TableName parent) {}

    /**
     * @param parent null for an index
     * @param stricter it may refuse what the source allows, and is given up if it does
     * @param signature a digest of its definition at the source
     */
    public record Made(
            TableName table, String name, @Nullable TableName parent, boolean stricter, String signature) {
        public boolean foreignKey() {
            return parent != null;
        }
    }
}
