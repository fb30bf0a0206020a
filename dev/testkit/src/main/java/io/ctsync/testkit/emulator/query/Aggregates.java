package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.sql.Expr;
import io.ctsync.testkit.emulator.sql.Query;
import io.ctsync.testkit.emulator.store.Encoding;
import io.ctsync.testkit.emulator.types.Arithmetic;
import io.ctsync.testkit.emulator.types.Conversions;
import io.ctsync.testkit.emulator.types.Family;
import io.ctsync.testkit.emulator.types.TypeRules;
import io.ctsync.testkit.emulator.types.Types;
import io.ctsync.testkit.emulator.types.Unsupported;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Binds one query's GROUP BY, aggregates and window functions, and checks that no column escapes the grouping. */
final class Aggregates {
    static final Set<String> NAMES = Set.of("COUNT", "COUNT_BIG", "MIN", "MAX", "SUM", "AVG", "CHECKSUM_AGG");

    private final Binder binder;
    private final Map<Expr, Scalar> computedKeys = new HashMap<>();
    private final Set<String> keyColumns = new HashSet<>();
    private final Set<Expr> maskedKeys = new HashSet<>();
    private boolean watching;
    private boolean grouped;
    private boolean windowed;
    private @Nullable String looseColumn;

    Aggregates(Binder binder) {
        this.binder = binder;
    }

    /** Returns H2's clause. From here on, expressions are evaluated after the grouping. */
    String groupBy(List<Expr> keys) {
        List<String> sql = new ArrayList<>();
        for (Expr key : keys) {
            Plan.Output output = binder.output("", key);
            if (output.masked()) {
                maskedKeys.add(key);
            }
            Scalar value = output.value();
            TypeRules.requireComparable(value.type());
            String text = sql(value);
            sql.add(text);
            if (value instanceof Scalar.Field) {
                keyColumns.add(text);
            } else {
                computedKeys.put(key, new Scalar.Native(value.type(), value.strength(), "MIN(" + text + ")"));
            }
        }
        grouped = !keys.isEmpty();
        watching = true;
        return grouped ? " GROUP BY " + String.join(",", sql) : "";
    }

    @Nullable
    Scalar groupKey(Expr expression) {
        return watching && !computedKeys.isEmpty() ? computedKeys.get(expression) : null;
    }

    boolean isMaskedKey(Expr expression) {
        return maskedKeys.contains(expression);
    }

    boolean isAfterGrouping() {
        return watching;
    }

    void noteColumn(Scalar.Field field) {
        if (watching && !keyColumns.contains(field.reference())) {
            looseColumn = field.name();
        }
    }

    /** Whether a result row depends on more than one input row. */
    boolean spansRows() {
        return grouped || windowed;
    }

    void requireGrouped() {
        if (grouped && looseColumn != null) {
            throw new SqlError(
                    8120,
                    "Column '" + looseColumn + "' is invalid in the select list because it is not contained in"
                            + " either an aggregate function or the GROUP BY clause.");
        }
    }

    Scalar aggregate(Expr.Call call) {
        if (!watching) {
            throw new SqlError(147, 15, "An aggregate may not appear in this clause or inside another aggregate.");
        }
        watching = false;
        Scalar result = apply(call, "");
        watching = true;
        grouped = true;
        return result;
    }

    Scalar window(Expr.Window window) {
        windowed = true;
        String partition =
                window.partition().stream().map(key -> sql(binder.value(key))).collect(Collectors.joining(","));
        List<String> order = new ArrayList<>();
        for (Query.Sort sort : window.order()) {
            Scalar key = binder.value(sort.value());
            TypeRules.requireComparable(key.type());
            if (!(key instanceof Scalar.Constant)) {
                order.add(sql(key) + (sort.descending() ? " DESC" : ""));
            }
        }
        String over = " OVER(" + (partition.isEmpty() ? "" : "PARTITION BY " + partition)
                + (order.isEmpty() ? "" : " ORDER BY " + String.join(",", order)) + ")";
        String name = window.function().name();
        if (NAMES.contains(name)) {
            return apply(window.function(), over);
        }
        if (!Set.of("ROW_NUMBER", "RANK", "DENSE_RANK").contains(name)) {
            throw Unsupported.feature("the window function " + name);
        }
        if (window.order().isEmpty()) {
            throw new SqlError(4112, 15, "The function '" + name + "' must have an OVER clause with ORDER BY.");
        }
        return new Scalar.Native(Types.BIGINT, Scalar.Strength.DEFAULT, name + "()" + over);
    }

    private Scalar apply(Expr.Call call, String over) {
        String name = call.name();
        if (call.arguments().size() != 1) {
            throw new SqlError(174, 15, "The " + name + " function requires 1 argument(s).");
        }
        boolean counts = name.startsWith("COUNT");
        Expr argument = call.arguments().get(0);
        Scalar operand = counts && argument instanceof Expr.Star ? null : binder.value(argument);
        String input = "(" + (call.distinct() ? "DISTINCT " : "") + (operand == null ? "*" : sql(operand)) + ")" + over;
        Scalar count = new Scalar.Native(
                name.equals("COUNT") ? Types.INT : Types.BIGINT, Scalar.Strength.DEFAULT, "COUNT" + input);
        if (counts || operand == null) {
            return count;
        }
        DataType type = operand.type();
        boolean extreme = name.equals("MIN") || name.equals("MAX");
        boolean valid = extreme
                ? TypeRules.isComparable(type)
                : name.equals("CHECKSUM_AGG")
                        ? type.kind() == Kind.INT
                        : Family.of(type).isNumber();
        if (!valid || type.kind() == Kind.BIT) {
            throw new SqlError(
                    8117,
                    "Operand data type " + Types.name(type) + " is invalid for " + name.toLowerCase(Locale.ROOT)
                            + " operator.");
        }
        if (extreme || name.equals("CHECKSUM_AGG")) {
            return new Scalar.Native(type, operand.strength(), (extreme ? name : "BIT_XOR_AGG") + input);
        }
        DataType total = switch (type.kind()) {
            case TINYINT, SMALLINT -> Types.INT;
            case DECIMAL, NUMERIC -> Types.decimal(38, name.equals("AVG") ? Math.max(6, type.scale()) : type.scale());
            case SMALLMONEY -> Types.MONEY;
            case REAL -> Types.FLOAT;
            default -> type;
        };
        Scalar sum = new Scalar.Native(
                total, Scalar.Strength.DEFAULT, "CAST(SUM" + input + " AS " + Encoding.sqlType(total) + ")");
        return Scalars.strict(
                total,
                List.of(sum, count),
                values -> Arithmetic.apply(
                        '/',
                        Conversions.convert(values[0], Types.BIGINT, total),
                        name.equals("AVG") ? values[1] : 1L,
                        total));
    }

    private String sql(Scalar scalar) {
        return scalar.sql(binder.context().store());
    }
}
