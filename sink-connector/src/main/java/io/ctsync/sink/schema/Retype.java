package io.ctsync.sink.schema;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.Kind;
import io.ctsync.common.model.SqlType;
import io.ctsync.common.model.Widening;
import io.ctsync.common.sqlserver.Tsql;
import io.ctsync.sink.dialect.Ddl;
import io.ctsync.sink.model.TargetColumn;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/**
 * A destination column that must get another type.
 *
 * @param before its source column as it was, and {@code now} as it is
 * @param widens whether every value that it has is sure to have its equal in the new type
 */
record Retype(TargetColumn from, TargetColumn to, Column before, Column now, boolean widens) {
    /**
     * Empty if the column can stay as it is.
     *
     * @param isUsers whether the user made the table, whose numbers then keep any type that holds them
     */
    static Optional<Retype> of(
            Ddl ddl, TargetColumn current, Column before, Column now, boolean nullable, boolean isUsers) {
        TargetColumn wanted = ddl.columnFor(now, current.name()).allowingNull(nullable);
        String formerly = ddl.columnFor(before, current.name()).declaration();
        boolean changed = !before.type().equals(now.type()) || (now.isKey() && !formerly.equals(wanted.declaration()));
        if (!changed || wanted.declaration().equals(current.declaration())) {
            return Optional.empty();
        }
        SqlType has = current.type();
        boolean mirrored = formerly.equals(current.declaration());
        boolean recollated = mirrored
                && wanted.type().collation() != null
                && !wanted.type().collation().equals(has.collation());
        boolean roomy = !recollated
                && (Widening.keepsValues(wanted.type(), has)
                        || (isUsers && isNumber(has) && Widening.holds(has, wanted.type())));
        boolean isText = wanted.type().family() == Kind.Family.TEXT;
        // PostgreSQL's bpchar holds any text as it is, and a cast from it would strip the padding.
        boolean unboundedChar = isText && has.kind() == Kind.NCHAR && has.size() == SqlType.MAX;
        // The user chose to keep this text in another type, such as uuid.
        boolean parsed = !mirrored
                && before.type().kind().isString()
                && now.type().kind().isString()
                && !has.kind().isString();
        boolean holds = Widening.holds(wanted.type(), has);
        if (unboundedChar || parsed || (roomy && !(mirrored && holds))) {
            return Optional.empty();
        }
        boolean widens = holds || (mirrored && Widening.keepsValues(before.type(), now.type()));
        return Optional.of(new Retype(current, wanted, before, now, widens));
    }

    /** Whether two values that differ now may be equal afterwards, or one of them gone. */
    boolean mayMerge() {
        return !widens
                || !Objects.equals(from.type().collation(), to.type().collation())
                || from.type().kind().usesCodePage() != to.type().kind().usesCodePage();
    }

    /** Whether the source sends every row again for this change alone. */
    boolean bringsCopy() {
        return !Widening.keepsValues(before.type(), now.type());
    }

    String description() {
        boolean recollated = before.type().declaration().equals(now.type().declaration());
        Function<SqlType, String> text = recollated ? Tsql::withCollation : SqlType::declaration;
        return now.name() + " from " + text.apply(before.type()) + " to " + text.apply(now.type());
    }

    private static boolean isNumber(SqlType type) {
        return type.family() == Kind.Family.DECIMAL || type.family() == Kind.Family.FLOAT;
    }
}
