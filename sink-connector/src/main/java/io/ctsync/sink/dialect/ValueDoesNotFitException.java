package io.ctsync.sink.dialect;

import io.ctsync.common.model.Widening;
import io.ctsync.common.types.ValueText;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.model.TargetColumn;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.errors.DataException;

/** A value that its destination column can't hold as it is. The message never has the value. */
public final class ValueDoesNotFitException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String advice;

    public ValueDoesNotFitException(String reason) {
        this(reason, "");
    }

    /** @param advice in place of the usual ALTER statement */
    public ValueDoesNotFitException(String reason, String advice) {
        super(reason);
        this.advice = advice;
    }

    public String adviceOr(String usual) {
        return advice.isEmpty() ? usual : advice;
    }

    public DataException explain(Binding binding, Binding.Bound column, List<Object> key, Ddl ddl) {
        TargetColumn target = column.target();
        TargetColumn wanted = ddl.columnFor(column.source(), target.name());
        wanted = Widening.keepsValues(wanted.type(), target.type())
                        && Objects.equals(
                                wanted.type().collation(), target.type().collation())
                ? target
                : wanted;
        wanted = wanted.allowingNull(target.nullable() || column.source().nullable());
        boolean delegated = !binding.hasTable();
        String fix = adviceOr(
                delegated
                        ? "Give the parameter a type that holds the value"
                        : wanted.equals(target)
                                ? "Give the column a type that holds the value"
                                : "Run: " + ddl.alterColumn(binding.table(), target, wanted));
        return new DataException("The value for the " + (delegated ? "parameter " : "column ") + target.name() + " of "
                + binding.table() + " at key "
                + ValueText.describeKey(
                        binding.key().stream().map(part -> part.source().name()).toList(), key)
                + " doesn't fit " + target.declaration() + ": " + getMessage() + ". " + fix
                + "; then restart the task, which resumes without loss.");
    }
}
