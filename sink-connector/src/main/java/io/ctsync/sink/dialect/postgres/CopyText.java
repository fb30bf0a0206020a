package io.ctsync.sink.dialect.postgres;

import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.types.ValueText;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Rows in the text format of COPY. */
final class CopyText {
    private static final int PART_CHARACTERS = 1 << 14;

    interface Line {
        void write(CopyText text, int index) throws SQLException;
    }

    private final StringBuilder buffer = new StringBuilder();
    private final @Nullable CopyIn copy;

    private CopyText(@Nullable CopyIn copy) {
        this.copy = copy;
    }

    /** It sends as it writes, so the server parses one part while the next is made, and a large value is never on the heap twice. */
    static void send(SqlSession session, String statement, int lines, Line line) throws SQLException {
        session.load(() -> {
            CopyIn copy =
                    session.connection().unwrap(PGConnection.class).getCopyAPI().copyIn(statement);
            CopyText text = new CopyText(copy);
            for (int i = 0; i < lines; i++) {
                line.write(text, i);
                text.buffer.append('\n');
                text.flushFrom(PART_CHARACTERS);
            }
            text.flushFrom(1);
            copy.endCopy();
        });
    }

    /** The first values of a row, without the line's end. */
    static String line(@Nullable Object[] values, int count) throws SQLException {
        CopyText text = new CopyText(null);
        text.append(values, count);
        return text.buffer.toString();
    }

    /** Takes what needs no escapes. */
    StringBuilder plain() {
        return buffer;
    }

    void append(@Nullable Object[] values, int count) throws SQLException {
        for (int i = 0; i < count; i++) {
            if (i > 0) {
                buffer.append('\t');
            }
            append(values[i]);
        }
    }

    private void append(@Nullable Object value) throws SQLException {
        if (value == null) {
            buffer.append("\\N");
        } else if (value instanceof Long whole) {
            buffer.append(whole.longValue());
        } else if (value instanceof String text && text.length() < PART_CHARACTERS && !needsEscapes(text)) {
            buffer.append(text);
        } else if (value instanceof String text) {
            appendEscaped(text);
        } else if (value instanceof byte[] bytes) {
            buffer.append("\\\\x");
            for (int from = 0; from < bytes.length; from += PART_CHARACTERS) {
                HexFormat.of().formatHex(buffer, bytes, from, Math.min(from + PART_CHARACTERS, bytes.length));
                flushFrom(PART_CHARACTERS);
            }
        } else {
            buffer.append(unescaped(value));
        }
    }

    private void appendEscaped(String text) throws SQLException {
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            switch (next) {
                case '\\' -> buffer.append("\\\\");
                case '\t' -> buffer.append("\\t");
                case '\n' -> buffer.append("\\n");
                case '\r' -> buffer.append("\\r");
                default -> buffer.append(next);
            }
            // The halves of a pair can only be encoded together.
            if (!Character.isHighSurrogate(next)) {
                flushFrom(PART_CHARACTERS);
            }
        }
    }

    private void flushFrom(int characters) throws SQLException {
        if (copy != null && buffer.length() >= characters) {
            byte[] bytes = buffer.toString().getBytes(StandardCharsets.UTF_8);
            copy.writeToCopy(bytes, 0, bytes.length);
            buffer.setLength(0);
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
