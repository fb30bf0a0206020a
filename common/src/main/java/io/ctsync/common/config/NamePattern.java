package io.ctsync.common.config;

import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A name, or a regular expression for a whole name, in any letter case. So dbo.Co$Item needs no escaping. */
public final class NamePattern {
    private final String text;
    private final Pattern pattern;

    public NamePattern(String text) {
        this.text = text.strip();
        this.pattern = compile(this.text);
    }

    public static List<NamePattern> listOf(List<String> texts) {
        return texts.stream()
                .filter(text -> !text.isBlank())
                .map(NamePattern::new)
                .toList();
    }

    public static boolean anyMatches(List<NamePattern> patterns, String name) {
        return patterns.stream().anyMatch(pattern -> pattern.matches(name));
    }

    public boolean matches(String name) {
        return text.equalsIgnoreCase(name) || pattern.matcher(name).matches();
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
}
