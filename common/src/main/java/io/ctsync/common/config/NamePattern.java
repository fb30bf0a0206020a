package io.ctsync.common.config;

import io.ctsync.common.check.Finding;
import io.ctsync.common.check.FindingException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A name, or a regular expression for a whole name, in any letter case. So dbo.Co$Item needs no escaping. */
public final class NamePattern {
    /** Far more than any useful pattern needs for a name, and a few milliseconds of work. */
    private static final int MAX_STEPS = 2_000_000;

    private final String option;
    private final String text;
    private final Pattern pattern;

    /** @param option where the user wrote it */
    public NamePattern(String option, String text) {
        this.option = option;
        this.text = text.strip();
        this.pattern = compile(this.text);
    }

    public static List<NamePattern> listOf(String option, List<String> texts) {
        return texts.stream()
                .filter(text -> !text.isBlank())
                .map(text -> new NamePattern(option, text))
                .toList();
    }

    public static boolean anyMatches(List<NamePattern> patterns, String name) {
        return patterns.stream().anyMatch(pattern -> pattern.matches(name));
    }

    public boolean matches(String name) {
        return text.equalsIgnoreCase(name)
                || pattern.matcher(new CountedReads(name)).matches();
    }

    @Override
    public String toString() {
        return text;
    }

    private static Pattern compile(String text) {
        int flags = Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE | Pattern.DOTALL;
        try {
            return Pattern.compile(text, flags);
        } catch (PatternSyntaxException e) {
            return Pattern.compile(text, flags | Pattern.LITERAL);
        }
    }

    /** Java's matcher has no limit of its own, and a pattern such as (.*){20}x would keep it busy for years. */
    private final class CountedReads implements CharSequence {
        private final String name;
        private int reads;

        CountedReads(String name) {
            this.name = name;
        }

        @Override
        public char charAt(int index) {
            if (++reads > MAX_STEPS) {
                throw new FindingException(Finding.invalidOption(
                        option,
                        "Matching '" + text
                                + "' takes too long. Write it without a repetition inside another, such as (.*)+."));
            }
            return name.charAt(index);
        }

        @Override
        public int length() {
            return name.length();
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return name.subSequence(start, end);
        }

        @Override
        public String toString() {
            return name;
        }
    }
}
