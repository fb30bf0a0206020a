package io.ctsync.source.table;

import io.ctsync.source.catalog.Remedy;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.ConnectException;

/** One table can't go on. Others that were found with it are attached as suppressed exceptions. */
public final class TableException extends ConnectException {
    private static final long serialVersionUID = 1L;

    public interface Check {
        void run(TableStream table) throws SQLException;
    }

    private final transient TableStream table;

    public TableException(TableStream table, String problem) {
        super(Remedy.complete(problem));
        this.table = table;
    }

    /** Checks every table before it throws, so that a cause which many share costs one cycle and not one each. */
    public static void checkEach(Collection<TableStream> tables, Check check) throws SQLException {
        TableException first = null;
        for (TableStream table : tables) {
            try {
                table.blaming(() -> check.run(table));
            } catch (TableException e) {
                if (first == null) {
                    first = e;
                } else {
                    first.addSuppressed(e);
                }
            }
        }
        if (first != null) {
            throw first;
        }
    }

    public TableStream table() {
        return table;
    }

    public List<TableException> all() {
        return Stream.concat(Stream.of(this), Arrays.stream(getSuppressed()))
                .filter(TableException.class::isInstance)
                .map(TableException.class::cast)
                .toList();
    }
}
