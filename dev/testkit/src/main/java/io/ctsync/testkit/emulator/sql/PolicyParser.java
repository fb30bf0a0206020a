package io.ctsync.testkit.emulator.sql;

import io.ctsync.testkit.emulator.api.SqlError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Parses security policies, and functions in the one form that their filters need. */
final class PolicyParser {
    private final Tokens tokens;
    private final ExprParser expressions;

    PolicyParser(Tokens tokens, ExprParser expressions) {
        this.tokens = tokens;
        this.expressions = expressions;
    }

    /** Null if the next statement is about something else. */
    @Nullable
    Statement statement() {
        if (tokens.accept("CREATE", "FUNCTION")) {
            return function();
        }
        if (tokens.accept("DROP", "FUNCTION")) {
            boolean ifExists = tokens.accept("IF", "EXISTS");
            return new Admin.DropPredicate(tokens.objectName(), ifExists);
        }
        if (tokens.accept("CREATE", "SECURITY", "POLICY")) {
            return new Admin.CreatePolicy(
                    tokens.objectName(), tokens.list(this::filter), !tokens.at("WITH") || state());
        }
        if (tokens.accept("ALTER", "SECURITY", "POLICY")) {
            return new Admin.EnablePolicy(tokens.objectName(), state());
        }
        if (tokens.accept("DROP", "SECURITY", "POLICY")) {
            boolean ifExists = tokens.accept("IF", "EXISTS");
            return new Admin.DropPolicy(tokens.objectName(), ifExists);
        }
        return null;
    }

    private Statement function() {
        if (tokens.taken() > 2) {
            throw new SqlError(111, 15, "'CREATE FUNCTION' must be the first statement in a query batch.");
        }
        ObjectName name = tokens.objectName();
        List<Admin.Parameter> parameters = tokens.parenthesized(this::parameter);
        tokens.expect("RETURNS", "TABLE", "WITH", "SCHEMABINDING", "AS", "RETURN");
        Expr condition = tokens.at("(") ? tokens.enclosed(this::body) : body();
        tokens.accept(";");
        tokens.expectEnd();
        return new Admin.CreatePredicate(name, parameters, condition);
    }

    private Admin.Parameter parameter() {
        String name = tokens.expect(Token.Type.VARIABLE);
        tokens.accept("AS");
        return new Admin.Parameter(name, tokens.typeName(), null, false);
    }

    private Expr body() {
        tokens.expect("SELECT");
        tokens.integer();
        tokens.expect("AS");
        tokens.name();
        tokens.expect("WHERE");
        return expressions.condition();
    }

    private Admin.Filter filter() {
        tokens.expect("ADD", "FILTER", "PREDICATE");
        ObjectName predicate = boundName();
        List<String> columns = tokens.parenthesized(tokens::name);
        tokens.expect("ON");
        return new Admin.Filter(predicate, columns, boundName());
    }

    private ObjectName boundName() {
        ObjectName name = tokens.objectName();
        if (name.schema().isEmpty() || !name.database().isEmpty()) {
            throw new SqlError(
                    4512, "Cannot schema bind the security policy: the name '" + name + "' must have two parts.");
        }
        return name;
    }

    private boolean state() {
        tokens.expect("WITH", "(", "STATE", "=");
        boolean on = tokens.onOrOff();
        tokens.expect(")");
        return on;
    }
}
