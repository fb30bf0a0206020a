package io.ctsync.testkit.emulator.sql;

import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.types.Unsupported;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;

/** Holds an index's filter to its narrow grammar, and spells it as the catalog does. */
final class IndexFilter {
    private final Tokens tokens;

    private IndexFilter(String text) {
        tokens = new Tokens(text);
    }

    static Ddl.Formula normalize(Ddl.Formula filter) {
        return new Ddl.Formula(
                filter.expression(), "(" + new IndexFilter(filter.text()).conjunct() + ")", filter.names());
    }

    private String conjunction() {
        List<String> parts = new ArrayList<>();
        do {
            parts.add(conjunct());
        } while (tokens.accept("AND"));
        if (!tokens.at(")")) {
            throw tokens.at("OR") ? tokens.unexpected() : incorrect();
        }
        return String.join(" AND ", parts);
    }

    private String conjunct() {
        if (tokens.at("(")) {
            return tokens.enclosed(this::conjunction);
        }
        String column = "[" + tokens.name().replace("]", "]]") + "]";
        if (tokens.accept("IS", "NULL")) {
            return column + " IS NULL";
        }
        if (tokens.accept("IS", "NOT", "NULL")) {
            return column + " IS NOT NULL";
        }
        if (tokens.accept("IN")) {
            List<String> values = tokens.parenthesized(this::constant);
            return column + (values.size() == 1 ? "=" + values.get(0) : " IN (" + String.join(", ", values) + ")");
        }
        String operator = tokens.acceptAny("=", "<>", "!=", "<", "<=", ">", ">=");
        if (operator == null) {
            throw incorrect();
        }
        return column + operator.replace("!=", "<>") + constant();
    }

    private String constant() {
        if (tokens.at("(")) {
            return tokens.enclosed(this::constant);
        }
        if (tokens.at("CAST") || tokens.at("CONVERT")) {
            throw Unsupported.feature("a cast in an index's filter");
        }
        String sign = tokens.accept("-") ? "-" : "";
        Token token = tokens.next();
        return switch (token.type()) {
            case NUMBER -> "(" + sign + number(token) + ")";
            case STRING -> quoted(token);
            case UNICODE_STRING -> "N" + quoted(token);
            case BINARY -> "0x" + token.upper();
            default -> throw incorrect();
        };
    }

    /** A whole number that is no int ends with a point. */
    private static String number(Token token) {
        Object value = Literals.of(token).value();
        if (value instanceof Double) {
            throw Unsupported.feature("a float in an index's filter");
        }
        return value instanceof BigDecimal decimal
                ? decimal.toPlainString() + (decimal.scale() == 0 ? "." : "")
                : value.toString();
    }

    private static String quoted(Token token) {
        return "'" + token.text().replace("'", "''") + "'";
    }

    private static SqlError incorrect() {
        return new SqlError(10735, 15, "Incorrect WHERE clause for filtered index.");
    }
}
