package io.ctsync.testkit.emulator.sql;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.types.Types;
import java.math.BigDecimal;
import java.util.HexFormat;

/** Gives each literal the type that SQL Server infers for it. */
public final class Literals {
    private Literals() {}

    static Expr.Literal of(Token token) {
        String text = token.text();
        return switch (token.type()) {
            case STRING -> string(Kind.VARCHAR, text);
            case UNICODE_STRING -> string(Kind.NVARCHAR, text);
            case BINARY -> {
                byte[] bytes = HexFormat.of().parseHex(text.length() % 2 == 0 ? text : "0" + text);
                yield new Expr.Literal(sized(Kind.VARBINARY, bytes.length), bytes);
            }
            default -> number(text);
        };
    }

    static Expr.Literal string(Kind kind, String text) {
        return new Expr.Literal(sized(kind, text.length()), text);
    }

    private static DataType sized(Kind kind, int length) {
        return new DataType(
                kind, length > Types.longest(DataType.of(kind)) ? DataType.MAX : Math.max(1, length), 0, 0, null);
    }

    private static Expr.Literal number(String text) {
        if (text.contains("e") || text.contains("E")) {
            double value = Double.parseDouble(text);
            if (Double.isInfinite(value)) {
                throw new SqlError(168, 15, "The floating point value '" + text + "' is out of range.");
            }
            return new Expr.Literal(Types.FLOAT, value);
        }
        BigDecimal value = new BigDecimal(text);
        if (!text.contains(".") && value.unscaledValue().bitLength() < 32) {
            return new Expr.Literal(Types.INT, value.longValue());
        }
        int precision = Math.max(value.precision(), value.scale());
        if (precision > 38) {
            throw new SqlError(1007, 15, "The number '" + text + "' is out of the range for numeric representation.");
        }
        return new Expr.Literal(Types.decimal(precision, value.scale()), value);
    }
}
