package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.store.StoreSession;
import java.util.List;

/**
 * H2 can look up only columns, so a join on converted values would compare every pair of rows, where SQL Server would
 * hash them. For rows in memory, this makes such a value a column.
 */
final class JoinKeys {
    private JoinKeys() {}

    static Scalar precompute(Scalar condition, List<Relation> relations, StoreSession store) {
        if (condition instanceof Scalar.Test test
                && test.operator().equals("=")
                && test.operands().stream().noneMatch(Scalar.Constant.class::isInstance)) {
            return new Scalar.Test(
                    "=",
                    test.operands().stream()
                            .map(side -> asColumn(side, relations, store))
                            .toList());
        }
        return condition;
    }

    private static Scalar asColumn(Scalar value, List<Relation> relations, StoreSession store) {
        Relation owner = relations.stream()
                .filter(relation -> !relation.rows().isEmpty() && readsOnly(value, relation))
                .findAny()
                .orElse(null);
        if (owner == null || !(value instanceof Scalar.Computed)) {
            return value;
        }
        try {
            // An outer join would make the column null, so the value must be null for a row of nulls too.
            if (value.evaluate(new Object[owner.fields().size()]) != null) {
                return value;
            }
            String column = store.addColumn(
                    owner.source(),
                    value.type(),
                    owner.rows().stream().map(value::evaluate).toList());
            return new Scalar.Native(value.type(), value.strength(), owner.alias() + "." + column);
        } catch (SqlError e) {
            // Another condition may keep the query from ever reaching the row that failed.
            return value;
        }
    }

    private static boolean readsOnly(Scalar value, Relation relation) {
        if (value instanceof Scalar.Computed computed) {
            return computed.arguments().stream().allMatch(argument -> readsOnly(argument, relation));
        }
        return value instanceof Scalar.Field field
                ? field.reference().startsWith(relation.alias() + ".")
                : value instanceof Scalar.Constant;
    }
}
