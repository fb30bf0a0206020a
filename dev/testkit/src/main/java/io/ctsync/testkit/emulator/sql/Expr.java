package io.ctsync.testkit.emulator.sql;

import io.ctsync.testkit.emulator.api.DataType;
import java.util.List;

/** An expression or a condition, as parsed. */
public sealed interface Expr {
    record Null() implements Expr {}

    record Default() implements Expr {}

    /** A string's type has no collation yet. */
    record Literal(DataType type, Object value) implements Expr {}

    record Variable(String name) implements Expr {}

    record Name(List<String> parts) implements Expr {}

    record Star(List<String> qualifier) implements Expr {}

    record Negate(Expr operand) implements Expr {}

    record Operation(char operator, Expr left, Expr right) implements Expr {}

    record Case(List<Expr> conditions, List<Expr> results, Expr otherwise) implements Expr {}

    record Cast(Expr operand, TypeName type, int style, boolean lenient) implements Expr {}

    record Collate(Expr operand, String collation) implements Expr {}

    /** The name is in upper case, except that a method's keeps its case, follows a dot and takes its target first. */
    record Call(String name, List<Expr> arguments, boolean distinct) implements Expr {}

    record Window(Call function, List<Expr> partition, List<Query.Sort> order) implements Expr {}

    record Subquery(Query query) implements Expr {}

    record Comparison(String operator, Expr left, Expr right) implements Expr {}

    record Junction(boolean all, List<Expr> parts) implements Expr {}

    record Not(Expr condition) implements Expr {}

    record IsNull(Expr operand) implements Expr {}

    record Like(Expr operand, Expr pattern, String escape) implements Expr {}

    record In(Expr operand, Query query) implements Expr {}

    record Exists(Query query) implements Expr {}
}
