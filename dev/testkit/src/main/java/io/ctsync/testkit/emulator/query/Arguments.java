package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.types.Family;
import io.ctsync.testkit.emulator.types.Types;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A function call whose arguments are bound. */
record Arguments(Context context, String function, List<Scalar> all) {
    Scalar get(int index) {
        if (index >= all.size()) {
            throw wrongCount();
        }
        return all.get(index);
    }

    DataType type(int index) {
        return get(index).type();
    }

    /** An argument that may be left out. */
    Scalar or(int index, DataType type, @Nullable Object fallback) {
        return index < all.size() ? Scalars.coerce(get(index), type) : Scalars.constant(type, fallback);
    }

    Scalar integer(int index) {
        return Scalars.coerce(get(index), Types.BIGINT);
    }

    Scalar real(int index) {
        return Scalars.coerce(get(index), Types.FLOAT);
    }

    /** A string as it is, and anything else converted to one. */
    Scalar text(int index) {
        if (Types.isLegacyLob(type(index)) && !function.equals("SUBSTRING")) {
            throw invalid(index);
        }
        return Family.CHARACTER.includes(type(index))
                ? get(index)
                : Scalars.coerce(get(index), Types.text(Kind.VARCHAR, 100, context.collation()));
    }

    /** A keyword or a string that must be known before the statement runs, in lower case. */
    String word(int index) {
        if (get(index) instanceof Scalar.Constant constant && constant.value() instanceof String word) {
            return word.toLowerCase(Locale.ROOT);
        }
        throw invalid(index);
    }

    DataType sysname() {
        return Types.nvarchar(128, context.collation());
    }

    /** The function's value: null if any operand is. There must be an operand for every argument. */
    Scalar gives(DataType type, Scalar.Body body, Scalar... operands) {
        if (all.size() > operands.length) {
            throw wrongCount();
        }
        return Scalars.strict(type, List.of(operands), body);
    }

    Scalar constant(DataType type, @Nullable Object value) {
        return gives(type, unused -> value instanceof Integer small ? (Object) small.longValue() : value);
    }

    SqlError wrongCount() {
        return new SqlError(174, 15, "The " + function + " function was given the wrong number of arguments.");
    }

    SqlError invalid(int index) {
        return new SqlError(
                8116,
                "Argument data type " + Types.name(type(index)) + " is invalid for argument " + (index + 1) + " of "
                        + function + " function.");
    }
}
