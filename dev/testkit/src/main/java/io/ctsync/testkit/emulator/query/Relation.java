package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.catalog.Column;
import io.ctsync.testkit.emulator.catalog.Table;
import io.ctsync.testkit.emulator.types.Collation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An item of a FROM clause, bound.
 *
 * @param source the H2 table
 * @param alias its name in the H2 query
 * @param rowId how to name H2's row id; empty unless the item is a table
 * @param rows its rows where they are held in memory, and otherwise none
 */
public record Relation(
        String name,
        String source,
        String alias,
        List<Scalar.Field> fields,
        @Nullable Table table,
        String rowId,
        Collation names,
        List<Object[]> rows) {
    static Relation of(
            Table table,
            String name,
            String source,
            String alias,
            Function<Column, String> columnName,
            String rowId,
            List<Object[]> rows) {
        List<Scalar.Field> fields = new ArrayList<>();
        for (Column column : table.columns()) {
            fields.add(new Scalar.Field(
                    column.name(),
                    column.type(),
                    Scalar.Strength.COLUMN,
                    alias + "." + columnName.apply(column),
                    fields.size(),
                    column.nullable(),
                    column));
        }
        return new Relation(
                name,
                source,
                alias,
                fields,
                table,
                alias + "." + rowId,
                table.database().collation(),
                rows);
    }

    /** Rows computed in Java. */
    static Relation of(Context context, String name, List<Plan.Output> columns, List<Object[]> rows) {
        String alias = context.newAlias();
        List<Scalar.Field> fields = new ArrayList<>();
        for (Plan.Output column : columns) {
            Scalar value = column.value();
            fields.add(new Scalar.Field(
                    column.name(),
                    value.type(),
                    value.strength(),
                    alias + ".C" + fields.size(),
                    fields.size(),
                    Scalars.isNullable(value),
                    null));
        }
        String source = context.store().expose(fields.stream().map(Scalar::type).toList(), rows);
        return new Relation(name, source, alias, fields, null, "", context.collation(), rows);
    }

    String sql() {
        return source + " " + alias;
    }

    Relation orNull() {
        return new Relation(
                name, source, alias, fields.stream().map(Scalar.Field::orNull).toList(), table, rowId, names, rows);
    }
}
