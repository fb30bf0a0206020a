package io.ctsync.testkit.emulator.statement;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.catalog.Column;
import io.ctsync.testkit.emulator.catalog.Constraint;
import io.ctsync.testkit.emulator.catalog.Table;
import io.ctsync.testkit.emulator.catalog.TableRows;
import io.ctsync.testkit.emulator.query.Binder;
import io.ctsync.testkit.emulator.query.Context;
import io.ctsync.testkit.emulator.query.Scalar;
import io.ctsync.testkit.emulator.query.Scalars;
import io.ctsync.testkit.emulator.sql.Ddl;
import io.ctsync.testkit.emulator.types.Collation;
import io.ctsync.testkit.emulator.types.Conversions;
import io.ctsync.testkit.emulator.types.TypeRules;
import io.ctsync.testkit.emulator.types.Types;
import io.ctsync.testkit.emulator.types.Unsupported;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a table's definition says about one row: conversions, defaults, generated values, NOT NULL and CHECK. */
final class RowRules {
    private static final LocalDateTime END_OF_TIME = LocalDateTime.of(9999, 12, 31, 23, 59, 59, 999_999_900);

    private final Context context;
    private final Table table;
    private final Map<Integer, Scalar> formulas = new LinkedHashMap<>();
    private final Map<Integer, Scalar> defaults = new HashMap<>();
    private final Map<Constraint.Check, Scalar> checks = new LinkedHashMap<>();
    private final List<Scalar> filters = new ArrayList<>();

    RowRules(Context context, Table table) {
        this.context = context;
        this.table = table;
        Binder binder = Binder.onRowsOf(context, table);
        for (Column column : table.columns()) {
            if (column.formula() != null) {
                formulas.put(
                        table.position(column.id()),
                        Scalars.coerce(binder.value(column.formula().expression()), column.type()));
            }
        }
        for (Constraint.Default rule : table.constraints(Constraint.Default.class)) {
            defaults.put(
                    rule.column(),
                    new Binder(context, null).value(rule.formula().expression()));
        }
        table.constraints(Constraint.Check.class)
                .forEach(check ->
                        checks.put(check, binder.condition(check.formula().expression())));
        TableRows.filteredUniqueIndexes(table)
                .forEach(index -> filters.add(
                        binder.condition(Objects.requireNonNull(index.filter()).expression())));
    }

    static void requireAssignable(Scalar value, Column column) {
        if (!Scalars.isNullKeyword(value)) {
            if (column.isEncrypted()) {
                throw new SqlError(
                        206,
                        "Operand type clash: " + Types.name(value.type())
                                + " is incompatible with an encrypted column.");
            }
            TypeRules.requireConvertible(value.type(), column.type(), false);
        }
    }

    /** Refuses a column that only the server writes. */
    static void requireWritable(Table table, Column column, boolean inserting) {
        if (column.formula() != null) {
            throw new SqlError(
                    271,
                    "The column \"" + column.name()
                            + "\" cannot be modified because it is either a computed column or is the result of a UNION operator.");
        }
        if (column.type().kind() == Kind.ROWVERSION) {
            throw inserting
                    ? new SqlError(273, "Cannot insert an explicit value into a timestamp column.")
                    : new SqlError(272, "Cannot update a timestamp column.");
        }
        if (column.isPeriod()) {
            throw new SqlError(
                    inserting ? 13536 : 13537,
                    "Cannot write an explicit value into a GENERATED ALWAYS column in table '" + table.fullName()
                            + "'.");
        }
        if (column.identity() != null && !inserting) {
            throw new SqlError(8102, "Cannot update identity column '" + column.name() + "'.");
        }
        if (column.has(Ddl.Trait.COLUMN_SET)) {
            throw Unsupported.feature("writing to a column set");
        }
    }

    /** Converts a value for a column; unlike CAST, it refuses to cut one off. */
    @Nullable
    Object convert(@Nullable Object value, DataType from, Column column) {
        if (value == null || from.equals(column.type())) {
            return value;
        }
        if (Conversions.truncates(value, column.type())) {
            String kept = value instanceof String ? (String) Conversions.convert(value, from, column.type()) : "";
            throw new SqlError(
                    2628,
                    "String or binary data would be truncated in table '" + table.fullName() + "', column '"
                            + column.name() + "'. Truncated value: '" + kept + "'.");
        }
        return Conversions.convert(value, from, column.type());
    }

    /** The next identity value, the default or null. */
    @Nullable
    Object initialValue(Column column) {
        if (column.identity() != null) {
            return convert(BigDecimal.valueOf(column.identity().next()), Types.decimal(19, 0), column);
        }
        Scalar rule = defaults.get(column.id());
        return rule == null ? null : convert(rule.evaluate(new Object[0]), rule.type(), column);
    }

    /** Sets the rowversion and period of a row that is being written. */
    void stamp(Object[] row, Predicate<Column> wanted) {
        for (int i = 0; i < table.columns().size(); i++) {
            Column column = table.columns().get(i);
            if (column.type().kind() == Kind.ROWVERSION && wanted.test(column)) {
                row[i] = table.database().nextRowVersion();
            } else if (column.isPeriod() && wanted.test(column)) {
                row[i] = convert(
                        column.has(Ddl.Trait.ROW_END)
                                ? END_OF_TIME
                                : context.server().now(),
                        Types.DATETIME2,
                        column);
            }
        }
    }

    /** Fills in what follows from the other columns, and enforces NOT NULL. */
    void complete(Object[] row, String verb) {
        formulas.forEach((position, formula) -> row[position] = formula.evaluate(row));
        for (int i = 0; i < table.columns().size(); i++) {
            Column column = table.columns().get(i);
            if (row[i] == null && !column.nullable()) {
                throw new SqlError(
                        515,
                        "Cannot insert the value NULL into column '" + column.name() + "', table '" + table.fullName()
                                + "'; column does not allow nulls. " + verb + " fails.");
            }
            if (column.type().kind() == Kind.XML && column.has(Ddl.Trait.COLUMN_SET)) {
                row[i] = columnSet(row);
            }
        }
    }

    private @Nullable String columnSet(Object[] row) {
        StringBuilder xml = new StringBuilder();
        for (Column column : table.columns()) {
            Object value = row[table.position(column.id())];
            if (value != null && column.has(Ddl.Trait.SPARSE)) {
                String text = value instanceof byte[] bytes
                        ? Base64.getEncoder().encodeToString(bytes)
                        : (String) Conversions.convert(
                                value, column.type(), Types.nvarchar(DataType.MAX, Collation.SERVER), 126);
                xml.append("<" + column.name() + ">"
                        + text.replace("&", "&amp;").replace("<", "&lt;") + "</" + column.name() + ">");
            }
        }
        return xml.isEmpty() ? null : xml.toString();
    }

    void check(Object[] row, String verb, Predicate<Constraint> wanted) {
        checks.forEach((check, condition) -> {
            if (wanted.test(check) && Boolean.FALSE.equals(condition.evaluate(row))) {
                throw conflict(verb, "CHECK", check, table);
            }
        });
    }

    static SqlError conflict(String verb, String kind, Constraint constraint, Table table) {
        return new SqlError(
                547,
                "The " + verb + " statement conflicted with the " + kind + " constraint \"" + constraint.name()
                        + "\". The conflict occurred in database \""
                        + table.database().name() + "\", table \"" + table.schema() + "." + table.name() + "\".");
    }

    List<Boolean> insideFilters(Object[] row) {
        return filters.isEmpty()
                ? List.of()
                : filters.stream()
                        .map(filter -> Boolean.TRUE.equals(filter.evaluate(row)))
                        .toList();
    }
}
