package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.catalog.Column;
import io.ctsync.testkit.emulator.store.Encoding;
import io.ctsync.testkit.emulator.store.StoreSession;
import io.ctsync.testkit.emulator.types.Types;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A typed expression. It can be rendered for H2 or, unless it holds a subquery, evaluated on a row. A condition is one
 * of type bit whose null means unknown.
 */
public sealed interface Scalar {
    /** The keyword NULL, which converts to any type. */
    Constant NULL = new Constant(Types.INT, null, Strength.DEFAULT);

    DataType type();

    String sql(StoreSession store);

    @Nullable
    Object evaluate(Object[] row);

    default Strength strength() {
        return Strength.DEFAULT;
    }

    /** How firmly a string holds to its collation when it meets another. */
    enum Strength {
        DEFAULT,
        COLUMN,
        EXPLICIT
    }

    interface Body {
        @Nullable
        Object apply(Object[] arguments);
    }

    record Constant(DataType type, @Nullable Object value, Strength strength) implements Scalar {
        @Override
        public String sql(StoreSession store) {
            return Encoding.literal(value, type);
        }

        @Override
        public @Nullable Object evaluate(Object[] row) {
            return value;
        }
    }

    /** A column of a FROM item; the definition is set if it is a table's own. */
    record Field(
            String name,
            DataType type,
            Strength strength,
            String reference,
            int position,
            boolean nullable,
            @Nullable Column definition)
            implements Scalar {
        @Override
        public String sql(StoreSession store) {
            return reference;
        }

        @Override
        public @Nullable Object evaluate(Object[] row) {
            return row[position];
        }

        Field orNull() {
            return new Field(name, type, strength, reference, position, true, definition);
        }
    }

    /** A subquery, an aggregate or something else that only H2 can compute. */
    record Native(DataType type, Strength strength, String text) implements Scalar {
        @Override
        public String sql(StoreSession store) {
            return text;
        }

        @Override
        public Object evaluate(Object[] row) {
            throw new SqlError(
                    1046, 15, "Subqueries are not allowed in this context. Only scalar expressions are allowed.");
        }
    }

    /** Java code applied to other expressions. */
    record Computed(DataType type, Strength strength, List<Scalar> arguments, Body body, boolean nullable)
            implements Scalar {
        @Override
        public String sql(StoreSession store) {
            List<Scalar> varying = arguments.stream()
                    .filter(argument -> !(argument instanceof Constant))
                    .toList();
            return store.call(
                    type,
                    this::applyToVarying,
                    varying.stream().map(Scalar::type).toList(),
                    varying.stream().map(argument -> argument.sql(store)).toList());
        }

        private @Nullable Object applyToVarying(Object[] varying) {
            Object[] values = new Object[arguments.size()];
            int next = 0;
            for (int i = 0; i < values.length; i++) {
                values[i] = arguments.get(i) instanceof Constant constant ? constant.value() : varying[next++];
            }
            return body.apply(values);
        }

        @Override
        public @Nullable Object evaluate(Object[] row) {
            Object[] values = new Object[arguments.size()];
            Arrays.setAll(values, i -> arguments.get(i).evaluate(row));
            return body.apply(values);
        }
    }

    /** CASE, which evaluates only the result that it picks. There is one more result than there are conditions. */
    record Choice(DataType type, Strength strength, List<Scalar> conditions, List<Scalar> results) implements Scalar {
        @Override
        public String sql(StoreSession store) {
            StringBuilder sql = new StringBuilder("CASE");
            for (int i = 0; i < conditions.size(); i++) {
                sql.append(" WHEN ")
                        .append(Conditions.sql(conditions.get(i), store))
                        .append(" THEN ")
                        .append(results.get(i).sql(store));
            }
            return sql + " ELSE " + results.get(conditions.size()).sql(store) + " END";
        }

        @Override
        public @Nullable Object evaluate(Object[] row) {
            int picked = 0;
            while (picked < conditions.size()
                    && !Boolean.TRUE.equals(conditions.get(picked).evaluate(row))) {
                picked++;
            }
            return results.get(picked).evaluate(row);
        }
    }

    /** A condition that H2 has too, and so can use an index for. The operator is written as in SQL. */
    record Test(String operator, List<Scalar> operands) implements Scalar {
        @Override
        public DataType type() {
            return Types.BIT;
        }

        @Override
        public String sql(StoreSession store) {
            return Conditions.render(this, store);
        }

        @Override
        public @Nullable Object evaluate(Object[] row) {
            return Conditions.evaluate(this, row);
        }
    }
}
