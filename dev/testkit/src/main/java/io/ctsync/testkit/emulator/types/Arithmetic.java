package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** The result types and values of + - * / % & | ^ on numbers. */
public final class Arithmetic {
    private Arithmetic() {}

    public static DataType resultType(char operator, DataType left, DataType right) {
        DataType common = TypeRules.common(left, right);
        boolean bitwise = "&|^".indexOf(operator) >= 0;
        boolean valid =
                bitwise ? Family.INTEGER.includes(common) : Family.of(common).isNumber() && common.kind() != Kind.BIT;
        if (!valid) {
            throw new SqlError(
                    8117, "Operand data type " + Types.name(common) + " is invalid for operator " + operator + ".");
        }
        if (!Family.EXACT.includes(common) || Types.isMoney(common)) {
            return common;
        }
        return decimalResult(
                operator,
                Family.of(left).isNumber() ? left : common,
                Family.of(right).isNumber() ? right : common);
    }

    private static DataType decimalResult(char operator, DataType left, DataType right) {
        int leftScale = Types.scale(left);
        int rightScale = Types.scale(right);
        int leftWhole = Types.precision(left) - leftScale;
        int rightWhole = Types.precision(right) - rightScale;
        int scale = switch (operator) {
            case '*' -> leftScale + rightScale;
            case '/' -> Math.max(6, leftScale + Types.precision(right) + 1);
            default -> Math.max(leftScale, rightScale);
        };
        int whole = switch (operator) {
            case '*' -> leftWhole + rightWhole + 1;
            case '/' -> leftWhole + rightScale;
            case '%' -> Math.min(leftWhole, rightWhole);
            default -> Math.max(leftWhole, rightWhole) + 1;
        };
        if (whole + scale <= 38) {
            return Types.decimal(whole + scale, scale);
        }
        boolean multiplies = operator == '*' || operator == '/';
        return Types.decimal(38, Math.min(scale, multiplies ? Math.max(6, 38 - whole) : 39 - whole));
    }

    /** Both operands are numbers of any type. */
    public static Object apply(char operator, Object left, Object right, DataType result) {
        if ((operator == '/' || operator == '%') && Numbers.exact(right).signum() == 0) {
            throw new SqlError(8134, "Divide by zero error encountered.");
        }
        if (Family.INTEGER.includes(result)) {
            long value = whole(operator, asLong(left), asLong(right));
            return result.kind() == Kind.BIT ? (Object) (value != 0) : (Object) Numbers.fit(value, result, false);
        }
        BigDecimal a = Numbers.exact(left);
        BigDecimal b = Numbers.exact(right);
        BigDecimal value = switch (operator) {
            case '+' -> a.add(b);
            case '-' -> a.subtract(b);
            case '*' -> a.multiply(b);
            case '%' -> a.remainder(b);
            default ->
                Family.EXACT.includes(result)
                        ? a.divide(b, Types.scale(result), RoundingMode.DOWN)
                        : a.divide(b, MathContext.DECIMAL128);
        };
        return Numbers.convert(value, result, result);
    }

    private static long asLong(Object number) {
        return number instanceof Long whole ? whole : Numbers.exact(number).longValue();
    }

    private static long whole(char operator, long a, long b) {
        try {
            return switch (operator) {
                case '+' -> Math.addExact(a, b);
                case '-' -> Math.subtractExact(a, b);
                case '*' -> Math.multiplyExact(a, b);
                case '/' -> a / b;
                case '%' -> a % b;
                case '&' -> a & b;
                case '|' -> a | b;
                default -> a ^ b;
            };
        } catch (ArithmeticException e) {
            throw Numbers.overflow(Types.BIGINT);
        }
    }
}
