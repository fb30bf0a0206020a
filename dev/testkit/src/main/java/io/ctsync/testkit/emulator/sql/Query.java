package io.ctsync.testkit.emulator.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A query, as parsed. */
public sealed interface Query {
    record Select(
            boolean distinct,
            @Nullable Expr top,
            List<Item> items,
            @Nullable ObjectName into,
            @Nullable Source from,
            @Nullable Expr where,
            List<Expr> groupBy,
            @Nullable Expr having)
            implements Query {}

    /** The operator is UNION, UNION ALL, EXCEPT or INTERSECT. */
    record Combined(String operator, Query left, Query right) implements Query {}

    record Ordered(
            Query query,
            List<Sort> order,
            @Nullable Expr offset,
            @Nullable Expr fetch) implements Query {}

    record Values(List<List<Expr>> rows) implements Query {}

    /** The alias is empty if there is none; the variable is set in SELECT @v = value. */
    record Item(Expr value, String alias, @Nullable String variable) {}

    record Sort(Expr value, boolean descending) {}
}
