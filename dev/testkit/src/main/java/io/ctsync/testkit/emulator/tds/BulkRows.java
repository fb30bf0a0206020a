package io.ctsync.testkit.emulator.tds;

import io.ctsync.testkit.emulator.api.ResultColumn;
import io.ctsync.testkit.emulator.api.SqlError;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/** The rows of a bulk load message, decoded as they are asked for. */
final class BulkRows implements Iterator<Object[]> {
    private final WireReader in;
    private final List<ValueReader> readers = new ArrayList<>();
    private final List<ResultColumn> columns = new ArrayList<>();

    BulkRows(WireReader in) {
        this.in = in;
        if (in.u8() != Tokens.COLUMN_METADATA) {
            throw malformed();
        }
        for (int left = in.u16(); left > 0; left--) {
            in.skip(4); // user type
            int flags = in.u16();
            ValueReader reader = ValueReader.readType(in);
            readers.add(reader);
            columns.add(new ResultColumn(
                    in.name(),
                    reader.type(),
                    (flags & ColumnWriter.NULLABLE) != 0,
                    (flags & ColumnWriter.IDENTITY) != 0,
                    (flags & ColumnWriter.COMPUTED) != 0));
        }
    }

    List<ResultColumn> columns() {
        return columns;
    }

    @Override
    public boolean hasNext() {
        if (in.remaining() == 0 || (in.peek() != Tokens.ROW && in.peek() != Tokens.DONE)) {
            throw malformed();
        }
        return in.peek() == Tokens.ROW;
    }

    @Override
    public Object[] next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        in.skip(1);
        Object[] row = new Object[readers.size()];
        for (int i = 0; i < row.length; i++) {
            ValueReader reader = readers.get(i);
            if (reader.nextValueIsTooLong(in)) {
                throw new SqlError(
                        4815, "Received an invalid column length from the bcp client for colid " + (i + 1) + ".");
            }
            Object value = reader.readValue(in);
            if (value != null) {
                row[i] = value;
            }
        }
        return row;
    }

    private static SqlError malformed() {
        return new SqlError(4804, "While reading current row from host, a premature end-of-message was encountered.");
    }
}
