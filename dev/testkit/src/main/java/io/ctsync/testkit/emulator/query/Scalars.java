package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.types.Arithmetic;
import io.ctsync.testkit.emulator.types.Collation;
import io.ctsync.testkit.emulator.types.Conversions;
import io.ctsync.testkit.emulator.types.Family;
import io.ctsync.testkit.emulator.types.TypeRules;
import io.ctsync.testkit.emulator.types.Types;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds typed expressions: implicit conversions, type and collation precedence, and folding of constants. */
public final class Scalars {
    private static final Object[] NO_ROW = {};

    private Scalars() {}

    static Scalar constant(DataType type, @Nullable Object value) {
        return new Scalar.Constant(type, value, Scalar.Strength.DEFAULT);
    }

    /** A function that is given its null arguments. */
    static Scalar lenient(DataType type, List<Scalar> arguments, Scalar.Body body) {
        return fold(new Scalar.Computed(type, strength(arguments), arguments, body, true), arguments);
    }

    /** A function that is null if any argument is. */
    static Scalar strict(DataType type, List<Scalar> arguments, Scalar.Body body) {
        return lenient(type, arguments, values -> Arrays.asList(values).contains(null) ? null : body.apply(values));
    }

    /** A function that gives a new value for each row. */
    static Scalar fresh(DataType type, Supplier<Object> value) {
        return new Scalar.Computed(type, Scalar.Strength.DEFAULT, List.of(), unused -> value.get(), true);
    }

    static Scalar fold(Scalar expression, List<Scalar> operands) {
        if (!operands.stream().allMatch(Scalar.Constant.class::isInstance)) {
            return expression;
        }
        try {
            return new Scalar.Constant(expression.type(), expression.evaluate(NO_ROW), expression.strength());
        } catch (SqlError e) {
            // The error belongs to the moment of evaluation, which a CASE may never reach.
            return expression;
        }
    }

    static Scalar.Strength strength(List<Scalar> operands) {
        return operands.stream()
                .filter(operand -> Family.CHARACTER.includes(operand.type()))
                .map(Scalar::strength)
                .max(Comparator.naturalOrder())
                .orElse(Scalar.Strength.DEFAULT);
    }

    /** Tells the keyword from a null of type int, which is an equal record. */
    public static boolean isNullKeyword(Scalar scalar) {
        return scalar == Scalar.NULL;
    }

    public static boolean isNullable(Scalar scalar) {
        if (scalar instanceof Scalar.Field field) {
            return field.nullable();
        }
        if (scalar instanceof Scalar.Constant constant) {
            return constant.value() == null;
        }
        return !(scalar instanceof Scalar.Computed computed) || computed.nullable();
    }

    public static Scalar coerce(Scalar operand, DataType to) {
        return convert(operand, to, false, Conversions.NO_STYLE);
    }

    static Scalar convert(Scalar operand, DataType to, boolean explicit, int style) {
        if (isNullKeyword(operand)) {
            return constant(to, null);
        }
        DataType from = operand.type();
        TypeRules.requireConvertible(from, to, explicit);
        return from.equals(to)
                ? operand
                : strict(to, List.of(operand), values -> Conversions.convert(values[0], from, to, style));
    }

    /** The type that several expressions meet in. The operation is named in the error for a collation conflict. */
    static DataType common(List<Scalar> operands, String operation) {
        List<Scalar> typed =
                operands.stream().filter(operand -> !isNullKeyword(operand)).toList();
        DataType type =
                typed.stream().map(Scalar::type).reduce(TypeRules::common).orElse(Types.INT);
        if (!Family.CHARACTER.includes(type)) {
            return type;
        }
        Scalar.Strength strongest = strength(typed);
        List<Collation> collations = typed.stream()
                .filter(operand -> Family.CHARACTER.includes(operand.type()) && operand.strength() == strongest)
                .map(operand -> Collation.of(operand.type()))
                .distinct()
                .toList();
        if (collations.size() > 1 && strongest != Scalar.Strength.DEFAULT) {
            throw new SqlError(
                    468,
                    "Cannot resolve the collation conflict between \""
                            + collations.get(1).name() + "\" and \""
                            + collations.get(0).name() + "\" in the " + operation + " operation.");
        }
        return Types.collated(type, collations.get(0));
    }

    /** Converts for a comparison, but leaves alone what H2 already holds in that form, so that its index still serves. */
    static Scalar comparable(Scalar operand, DataType common) {
        DataType own = operand.type();
        boolean sameForm = Family.of(own) == Family.of(common)
                && switch (Family.of(common)) {
                    case CHARACTER -> Collation.of(own) == Collation.of(common);
                    case TEMPORAL ->
                        own.kind() == common.kind() || (common.kind() == Kind.DATETIME2 && common.scale() == 7);
                    case CLR -> own.kind() == common.kind();
                    default -> true;
                };
        if (sameForm && !isNullKeyword(operand)) {
            return operand;
        }
        return coerce(
                operand,
                switch (common.kind()) {
                    case CHAR, VARCHAR -> Types.text(Kind.VARCHAR, DataType.MAX, Collation.of(common));
                    case NCHAR, NVARCHAR -> Types.nvarchar(DataType.MAX, Collation.of(common));
                    case DATETIME2 -> Types.DATETIME2;
                    case DATETIMEOFFSET -> Types.DATETIMEOFFSET;
                    default -> common;
                });
    }

    static Scalar choice(List<Scalar> conditions, List<Scalar> results) {
        DataType type = common(results, "CASE");
        List<Scalar> converted =
                results.stream().map(result -> coerce(result, type)).toList();
        return fold(
                new Scalar.Choice(type, strength(results), conditions, converted),
                Stream.concat(conditions.stream(), converted.stream()).toList());
    }

    static Scalar operation(char operator, Scalar left, Scalar right) {
        DataType common = common(List.of(left, right), "add");
        Family family = Family.of(common);
        if (operator == '+' && (family == Family.CHARACTER || family == Family.BINARY) && !Types.isLegacyLob(common)) {
            return concatenation(left, right, common);
        }
        List<Scalar> operands = Stream.of(left, right)
                .map(operand -> Family.of(operand.type()).isNumber() ? operand : coerce(operand, common))
                .toList();
        DataType type = Arithmetic.resultType(
                operator, operands.get(0).type(), operands.get(1).type());
        return strict(type, operands, values -> Arithmetic.apply(operator, values[0], values[1], type));
    }

    private static Scalar concatenation(Scalar left, Scalar right, DataType common) {
        boolean binary = Family.BINARY.includes(common);
        int length = common.length() == DataType.MAX
                ? DataType.MAX
                : Math.min(left.type().length() + right.type().length(), Types.longest(common));
        Kind kind = binary ? Kind.VARBINARY : Types.isUnicode(common) ? Kind.NVARCHAR : Kind.VARCHAR;
        DataType type = new DataType(kind, length, 0, 0, common.collation());
        Scalar.Body join = values -> binary
                ? ByteBuffer.allocate(((byte[]) values[0]).length + ((byte[]) values[1]).length)
                        .put((byte[]) values[0])
                        .put((byte[]) values[1])
                        .array()
                : values[0] + (String) values[1];
        return strict(
                type,
                List.of(coerce(left, type), coerce(right, type)),
                values -> Conversions.convert(Objects.requireNonNull(join.apply(values)), type, type));
    }
}
