package io.ctsync.sink.dialect.postgres;

import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.types.ValueText;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Rows in the text format of COPY. */
final class CopyText {
    private static final int PART_CHARACTERS = 1 << 14;

    private CopyText() {}

    /** It sends as it writes, so the server parses one part while the next is made. */
    static void send(SqlSession session, String statement, int lines, ObjIntConsumer<StringBuilder> line)
            throws SQLException {
        session.load(() -> {
            CopyIn copy =
                    session.connection().unwrap(PGConnection.class).getCopyAPI().copyIn(statement);
            StringBuilder buffer = new StringBuilder();
            for (int i = 0; i < lines; i++) {
                line.accept(buffer, i);
                buffer.append('\n');
                if (buffer.length() >= PART_CHARACTERS || i == lines - 1) {
                    byte[] bytes = buffer.toString().getBytes(StandardCharsets.UTF_8);
                    copy.writeToCopy(bytes, 0, bytes.length);
                    buffer.setLength(0);
                }
            }
            copy.endCopy();
        });
    }

    /** The first values of a row, without the line's end. */
    static String line(@Nullable Object[] values, int count) {
        StringBuilder line = new StringBuilder();
        append(line, values, count);
        return line.toString();
    }

    static void append(StringBuilder line, @Nullable Object[] values, int count) {
        for (int i = 0; i < count; i++) {
            if (i > 0) {
                line.append('\t');
            }
            append(line, values[i]);
        }
    }

    private static void append(StringBuilder line, @Nullable Object value) {
        if (value == null) {
            line.append("\\N");
        } else if (value instanceof Long whole) {
            line.append(whole.longValue());
        } else if (value instanceof String text && !needsEscapes(text)) {
            line.append(text);
        } else if (value instanceof byte[]) {
            line.append('\\').append(unescaped(value));
        } else if (value instanceof String text) {
            for (int i = 0; i < text.length(); i++) {
                switch (text.charAt(i)) {
                    case '\\' -> line.append("\\\\");
                    case '\t' -> line.append("\\t");
                    case '\n' -> line.append("\\n");
                    case '\r' -> line.append("\\r");
                    default -> line.append(text.charAt(i));
                }
            }
        } else {
            line.append(unescaped(value));
        }
    }

    /** A value as PostgreSQL's types read it. */
    static String unescaped(Object value) {
        String text = ValueText.format(value);
        return value instanceof byte[]
                ? "\\x" + text
                : value instanceof float[] ? text.replace('[', '{').replace(']', '}') : text;
    }

    private static boolean needsEscapes(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c <= '\r' || c == '\\') {
                return true;
            }
        }
        return false;
    }
}
