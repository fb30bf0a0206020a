package io.ctsync.sink.schema;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.Kind;
import io.ctsync.common.model.SqlType;
import io.ctsync.sink.dialect.Ddl;
import io.ctsync.sink.model.TargetColumn;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Names the text columns that keep the values which a table's own columns can't hold. */
final class ExactColumns {
    private static final String SUFFIX = "_exact";

    private ExactColumns() {}

    /** The usual name, and then those to use where that is taken. */
    static Stream<String> namesFor(String column, Ddl ddl) {
        return IntStream.iterate(1, number -> number + 1)
                .mapToObj(number -> ddl.legalColumnName(column + SUFFIX + (number == 1 ? "" : "_" + number)));
    }

    static TargetColumn define(String name, Ddl ddl) {
        return ddl.columnFor(new Column(0, name, SqlType.of(Kind.NVARCHAR), true, 0), name);
    }

    /** Whether a column that someone else added is defined as the sink would have done it. */
    static boolean suits(TargetColumn column, Ddl ddl) {
        return column.equals(define(column.name(), ddl));
    }
}
