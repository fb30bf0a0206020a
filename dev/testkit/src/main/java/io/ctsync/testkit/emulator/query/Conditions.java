package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.store.StoreSession;
import io.ctsync.testkit.emulator.types.Collation;
import io.ctsync.testkit.emulator.types.Family;
import io.ctsync.testkit.emulator.types.Ordering;
import io.ctsync.testkit.emulator.types.TypeRules;
import io.ctsync.testkit.emulator.types.Types;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds, renders and evaluates conditions, in three-valued logic. */
final class Conditions {
    private static final int MOST_ALTERNATIVES = 32;

    private Conditions() {}

    static Scalar test(String operator, List<Scalar> operands) {
        return Scalars.fold(new Scalar.Test(operator, operands), operands);
    }

    static Scalar compare(String operator, Scalar left, Scalar right) {
        DataType common = comparisonType(left, right);
        return test(operator, List.of(Scalars.comparable(left, common), Scalars.comparable(right, common)));
    }

    static DataType comparisonType(Scalar left, Scalar right) {
        DataType common = Scalars.common(List.of(left, right), "equal to");
        if (!TypeRules.isComparable(left.type()) || !TypeRules.isComparable(right.type())) {
            if (common.kind() == Kind.GEOMETRY || common.kind() == Kind.GEOGRAPHY) {
                throw new SqlError(403, "Invalid operator for data type. Type equals " + Types.name(common) + ".");
            }
            if (Family.DOCUMENT.includes(common)
                    && left.type().kind() == right.type().kind()) {
                TypeRules.requireComparable(common);
            }
            throw new SqlError(
                    402,
                    "The data types " + Types.name(left.type()) + " and " + Types.name(right.type())
                            + " are incompatible in the comparison operator.");
        }
        return common;
    }

    static Scalar like(Scalar text, Scalar pattern, String escape) {
        Collation collation = Collation.of(Scalars.common(List.of(text, pattern), "like"));
        DataType type = Types.nvarchar(DataType.MAX, collation);
        boolean ignoresPadding = !Types.isUnicode(text.type()) && !Types.isUnicode(pattern.type());
        Map<String, Pattern> compiled = new HashMap<>();
        return Scalars.strict(
                Types.BIT,
                List.of(Scalars.coerce(text, type), Scalars.coerce(pattern, type)),
                values -> compiled.computeIfAbsent(
                                collation.fold((String) values[1]),
                                like -> regex(like, collation.fold(escape), ignoresPadding))
                        .matcher(collation.fold((String) values[0]))
                        .matches());
    }

    private static Pattern regex(String like, String escape, boolean ignoresPadding) {
        StringBuilder regex = new StringBuilder();
        int position = 0;
        while (position < like.length()) {
            char next = like.charAt(position++);
            int close = like.indexOf(']', position + 1);
            if (escape.indexOf(next) == 0 && position < like.length()) {
                regex.append(Pattern.quote(String.valueOf(like.charAt(position++))));
            } else if (next == '[' && close > 0) {
                regex.append('[')
                        .append(like.substring(position, close).replaceAll("[\\\\\\[\\]&]", "\\\\$0"))
                        .append(']');
                position = close + 1;
            } else {
                regex.append(next == '%' ? ".*" : next == '_' ? "." : Pattern.quote(String.valueOf(next)));
            }
        }
        return Pattern.compile(regex + (ignoresPadding ? " *" : ""), Pattern.DOTALL);
    }

    /** As an H2 boolean; tests and subqueries already are one, while Java code gives a bit. */
    static String sql(Scalar condition, StoreSession store) {
        String sql = condition.sql(store);
        return condition instanceof Scalar.Test || condition instanceof Scalar.Native ? sql : "(" + sql + "=1)";
    }

    static String render(Scalar.Test test, StoreSession store) {
        List<Scalar> operands = test.operands();
        return "("
                + switch (test.operator()) {
                    case "AND", "OR" ->
                        operands.stream()
                                .map(part -> sql(part, store))
                                .collect(Collectors.joining(" " + test.operator() + " "));
                    case "NOT" -> "NOT " + sql(operands.get(0), store);
                    case "IS NULL" -> operands.get(0).sql(store) + " IS NULL";
                    default ->
                        operands.get(0).sql(store)
                                + test.operator()
                                + operands.get(1).sql(store);
                }
                + ")";
    }

    static @Nullable Boolean evaluate(Scalar.Test test, Object[] row) {
        String operator = test.operator();
        if (operator.equals("AND") || operator.equals("OR")) {
            Boolean decisive = operator.equals("OR");
            boolean unknown = false;
            for (Scalar part : test.operands()) {
                Object value = part.evaluate(row);
                if (decisive.equals(value)) {
                    return decisive;
                }
                unknown |= value == null;
            }
            return unknown ? null : !decisive;
        }
        Object left = test.operands().get(0).evaluate(row);
        if (operator.equals("IS NULL")) {
            return left == null;
        }
        if (operator.equals("NOT")) {
            return left == null ? null : !(Boolean) left;
        }
        Object right = test.operands().get(1).evaluate(row);
        if (left == null || right == null) {
            return null;
        }
        int order = Ordering.compare(left, right, test.operands().get(0).type());
        return operator.contains(order < 0 ? "<" : order > 0 ? ">" : "=");
    }

    /** The condition as alternatives that hold no OR, or just itself where those would be too many. */
    static List<Scalar> alternatives(Scalar condition) {
        if (!(condition instanceof Scalar.Test test)
                || !(test.operator().equals("AND") || test.operator().equals("OR"))) {
            return List.of(condition);
        }
        List<Scalar> all = alternatives(test.operands().get(0));
        for (Scalar part : test.operands().subList(1, test.operands().size())) {
            List<Scalar> next = alternatives(part);
            all = test.operator().equals("OR")
                    ? Stream.concat(all.stream(), next.stream()).toList()
                    : all.stream()
                            .flatMap(a -> next.stream().map(b -> test("AND", List.of(a, b))))
                            .toList();
            if (all.size() > MOST_ALTERNATIVES) {
                return List.of(condition);
            }
        }
        return all;
    }
}
