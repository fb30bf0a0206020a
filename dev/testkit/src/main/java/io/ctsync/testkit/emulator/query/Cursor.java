package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.sql.Query;
import io.ctsync.testkit.emulator.types.TypeRules;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A static cursor: its rows are read when it opens, with the values that variables had when it was declared. */
public final class Cursor {
    private final Context context;
    private final Query query;
    private final Map<String, Frame.Variable> declaredWith;
    private List<DataType> types = List.of();
    private @Nullable Iterator<Object[]> rows;

    public Cursor(Context context, Query query) {
        this.context = context;
        this.query = query;
        declaredWith = new HashMap<>(context.frame().variables());
    }

    public void open() {
        if (rows != null) {
            throw new SqlError(16905, "The cursor is already open.");
        }
        context.beginImplicitly();
        Map<String, Frame.Variable> variables = context.frame().variables();
        Map<String, Frame.Variable> current = new HashMap<>(variables);
        variables.putAll(declaredWith);
        try {
            Plan plan = Planner.plan(context, query, null);
            types = plan.types();
            rows = plan.run(context).iterator();
        } finally {
            variables.putAll(current);
        }
    }

    /** Past the last row, the variables keep their values. */
    public void fetch(List<String> variables) {
        context.setFetchStatus(-1);
        Iterator<Object[]> remaining = openRows();
        if (variables.size() != types.size()) {
            throw new SqlError(
                    16924,
                    "Cursorfetch: The number of variables declared in the INTO list must match that of selected columns.");
        }
        context.beginImplicitly();
        if (remaining.hasNext()) {
            Object[] row = remaining.next();
            for (int i = 0; i < row.length; i++) {
                TypeRules.requireConvertible(
                        types.get(i), context.frame().variable(variables.get(i)).type(), false);
                context.frame().assign(variables.get(i), row[i], types.get(i));
            }
            context.setFetchStatus(0);
        }
    }

    public void close() {
        openRows();
        rows = null;
    }

    private Iterator<Object[]> openRows() {
        if (rows == null) {
            throw new SqlError(16917, "Cursor is not open.");
        }
        return rows;
    }
}
