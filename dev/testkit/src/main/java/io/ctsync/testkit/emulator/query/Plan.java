package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.DataType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A bound query.
 *
 * @param sql renders it for H2 with its columns converted to the given types
 * @param literalRows its rows, where it reads no table and H2 is not needed
 */
public record Plan(
        List<Output> outputs,
        Function<List<DataType>, String> sql,
        @Nullable List<List<Scalar>> literalRows,
        boolean ordered) {
    /** A masked column is one whose value comes from a column that the session may not unmask. */
    public record Output(String name, Scalar value, boolean masked) {
        /** A column that is known only by its type. */
        static Output typed(String name, DataType type) {
            return new Output(name, new Scalar.Native(type, Scalar.Strength.COLUMN, ""), false);
        }
    }

    public List<DataType> types() {
        return outputs.stream().map(output -> output.value().type()).toList();
    }

    public List<Object[]> run(Context context) {
        List<Object[]> rows = runUnmasked(context);
        Masks.apply(outputs, rows);
        return rows;
    }

    /** Without ORDER BY the rows come shuffled, so that nothing can come to rely on an order. */
    List<Object[]> runUnmasked(Context context) {
        List<DataType> types = types();
        List<Object[]> rows = new ArrayList<>();
        if (context.frame().isOn("FMTONLY")) {
            return rows;
        }
        if (literalRows == null) {
            rows = context.store().query(sql.apply(types), types);
        } else {
            for (List<Scalar> row : literalRows) {
                rows.add(IntStream.range(0, row.size())
                        .mapToObj(i -> context.evaluate(Scalars.coerce(row.get(i), types.get(i))))
                        .toArray());
            }
        }
        if (!ordered) {
            Collections.shuffle(rows, ThreadLocalRandom.current());
        }
        return rows;
    }
}
