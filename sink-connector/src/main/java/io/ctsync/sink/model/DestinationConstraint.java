package io.ctsync.sink.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.ctsync.common.model.TableName;
import java.util.Collection;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * A foreign key or secondary unique index that is in force at the destination.
 *
 * @param parent the referenced table; null for an index
 * @param acts whether it acts where others refuse: a write to the parent changes its children, or an index
 * discards a duplicate
 * @param off the statement that suspends it
 * @param on the statement that restores and validates it
 */
public record DestinationConstraint(
        @JsonProperty("name") String name,
        @JsonProperty("table") TableName table,
        @JsonProperty("parent") @Nullable TableName parent,
        @JsonProperty("acts") boolean acts,
        @JsonProperty("off") String off,
        @JsonProperty("on") String on) {
    /** An index may be what a foreign key refers to, so it is restored first and suspended last. */
    public static final Comparator<DestinationConstraint> RESTORING =
            Comparator.comparing(constraint -> constraint.parent() != null);

    public boolean cascades() {
        return acts && parent != null;
    }

    public boolean discards() {
        return acts && parent == null;
    }

    public boolean touches(Collection<TableName> tables) {
        return tables.contains(table) || (parent != null && tables.contains(parent));
    }
}
