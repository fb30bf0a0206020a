package io.ctsync.sink.dialect;

import io.ctsync.common.model.TableName;
import io.ctsync.sink.model.Procedure;
import io.ctsync.sink.model.TargetColumn;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds and calls a destination's procedures. */
public interface Procedures {
    /** @param value known to fit */
    record Argument(TargetColumn parameter, @Nullable Object value) {}

    /** The procedures that have this name in any letter case. */
    List<Procedure> named(TableName name) throws SQLException;

    /** Runs the procedure in the caller's transaction. */
    void call(Procedure procedure, List<Argument> arguments) throws SQLException;
}
