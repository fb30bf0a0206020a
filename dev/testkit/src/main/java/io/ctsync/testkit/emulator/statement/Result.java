package io.ctsync.testkit.emulator.statement;

import io.ctsync.testkit.emulator.api.Output.Command;
import io.ctsync.testkit.emulator.api.ResultColumn;
import java.util.List;

/** What a statement gives the client. The count is negative where there is none; only a SELECT has columns. */
public record Result(Command command, long count, List<ResultColumn> columns, List<Object[]> rows) {
    public static final Result NONE = of(Command.OTHER, -1);
    static final Result DDL = of(Command.DDL, -1);

    static Result of(Command command, long count) {
        return new Result(command, count, List.of(), List.of());
    }
}
