package io.ctsync.common;

import java.util.StringJoiner;
import java.util.function.IntFunction;

/**
 * Halves of a surrogate pair, as LEFT() leaves of an emoji. An nvarchar can hold them and UTF-8 can't, so a record has U+FFFD
 * in their place, and a patch beside it that puts them back.
 */
public final class LoneSurrogates {
    private static final char REPLACEMENT = '\uFFFD';

    private LoneSurrogates() {}

    public static boolean occurIn(String text) {
        return next(text, 0) >= 0;
    }

    /** The nearest text that UTF-8 can hold. */
    public static String replaced(String text) {
        return rewrite(text, unit -> String.valueOf(REPLACEMENT));
    }

    /** For JSON, whose escapes can hold them. */
    public static String escaped(String json) {
        return rewrite(json, unit -> "\\u" + Integer.toHexString(unit));
    }

    /** The place and the value of each, as in 1.d83d+7.dc00. It holds nothing else of the text. */
    public static String patch(String text) {
        StringJoiner patch = new StringJoiner("+");
        for (int at = next(text, 0); at >= 0; at = next(text, at + 1)) {
            patch.add(at + "." + Integer.toHexString(text.charAt(at)));
        }
        return patch.toString();
    }

    /** For a record's key, where texts that differ only in such halves must still differ, or compaction would merge them. */
    public static String distinct(String text) {
        return replaced(text) + REPLACEMENT + patch(text);
    }

    /** Undoes {@link #replaced} or {@link #distinct}. A text that a transform has changed keeps what that put there. */
    public static String restored(String received, String patch) {
        String suffix = REPLACEMENT + patch;
        char[] text = received.substring(0, received.length() - (received.endsWith(suffix) ? suffix.length() : 0))
                .toCharArray();
        for (String entry : patch.split("\\+", -1)) {
            int dot = entry.indexOf('.');
            int at = Integer.parseUnsignedInt(entry.substring(0, Math.max(0, dot)));
            if (at >= 0 && at < text.length && text[at] == REPLACEMENT) {
                text[at] = (char) Integer.parseInt(entry.substring(dot + 1), 16);
            }
        }
        return new String(text);
    }

    private static String rewrite(String text, IntFunction<String> substitute) {
        int at = next(text, 0);
        if (at < 0) {
            return text;
        }
        StringBuilder rewritten = new StringBuilder();
        int from = 0;
        for (; at >= 0; at = next(text, from)) {
            rewritten.append(text, from, at).append(substitute.apply(text.charAt(at)));
            from = at + 1;
        }
        return rewritten.append(text, from, text.length()).toString();
    }

    private static int next(String text, int from) {
        int at = from;
        while (at < text.length()) {
            if (!Character.isSurrogate(text.charAt(at))) {
                at++;
            } else if (Character.isSupplementaryCodePoint(text.codePointAt(at))) {
                at += 2;
            } else {
                return at;
            }
        }
        return -1;
    }
}
