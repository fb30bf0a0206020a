package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.catalog.RowSecurity;
import io.ctsync.testkit.emulator.catalog.Table;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Applies the filter predicates of row-level security, which spare no login. */
public final class RowFilters {
    private RowFilters() {}

    /** Fails if the function's body cannot be bound. */
    public static void check(Context context, RowSecurity.Predicate predicate) {
        bind(
                context,
                predicate,
                predicate.parameters().stream()
                        .<Scalar>map(parameter -> Scalars.constant(parameter.type(), null))
                        .toList());
    }

    /** The rows that the filter lets this session see. */
    static List<Object[]> apply(Context context, Table table, RowSecurity.Filter filter, List<Object[]> rows) {
        List<Scalar.Field> fields =
                Binder.onRowsOf(context, table).relations().get(0).fields();
        Scalar condition = bind(
                context,
                filter.predicate(),
                filter.columns().stream()
                        .<Scalar>map(id -> fields.get(table.position(id)))
                        .toList());
        return rows.stream()
                .filter(row -> Boolean.TRUE.equals(condition.evaluate(row)))
                .toList();
    }

    private static Scalar bind(Context context, RowSecurity.Predicate predicate, List<Scalar> arguments) {
        Map<String, Scalar> parameters = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (int i = 0; i < arguments.size(); i++) {
            RowSecurity.Parameter parameter = predicate.parameters().get(i);
            parameters.put(parameter.name(), Scalars.coerce(arguments.get(i), parameter.type()));
        }
        return Binder.inFunction(context, parameters).condition(predicate.condition());
    }
}
