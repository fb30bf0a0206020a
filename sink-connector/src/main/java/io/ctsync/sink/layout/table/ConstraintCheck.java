package io.ctsync.sink.layout.table;

import io.ctsync.common.check.Finding;
import io.ctsync.sink.model.DestinationConstraint;

/** In the table layout rows come in no order across tables or partitions, which foreign keys can't bear and unique indexes may not. */
public final class ConstraintCheck {
    static final String WAYS_OUT =
            "Either set topic.layout=publication on the source, which applies whole transactions, or drop or disable the constraint at the destination.";

    private ConstraintCheck() {}

    /** For a unique index of a replicated table, or a foreign key between two. */
    public static Finding of(DestinationConstraint constraint) {
        return constraint.parent() == null
                ? Finding.Code.MAY_STOP.at(
                        constraint.table(),
                        "The unique index " + constraint.name() + " of " + constraint.table()
                                + " will stop the sink if a value moves between rows. " + WAYS_OUT)
                : Finding.Code.TABLE_SHAPE.at(
                        constraint.table(),
                        "The foreign key " + constraint.name() + " leads from " + constraint.table() + " to "
                                + constraint.parent()
                                + ", and in the table layout a child can arrive before its parent. " + WAYS_OUT,
                        constraint.off() + ";");
    }
}
