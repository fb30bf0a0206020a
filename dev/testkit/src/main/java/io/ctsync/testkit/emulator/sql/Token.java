package io.ctsync.testkit.emulator.sql;

import java.util.Locale;

/** A word, name, literal or symbol, with its place in the batch. */
record Token(Type type, String text, int start, int end) {
    enum Type {
        WORD,
        QUOTED_NAME,
        VARIABLE,
        STRING,
        UNICODE_STRING,
        NUMBER,
        BINARY,
        SYMBOL,
        END
    }

    boolean is(String keyword) {
        return (type == Type.WORD || type == Type.SYMBOL) && text.equalsIgnoreCase(keyword);
    }

    String upper() {
        return text.toUpperCase(Locale.ROOT);
    }
}
