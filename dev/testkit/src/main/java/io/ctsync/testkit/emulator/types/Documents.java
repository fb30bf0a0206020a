package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Conversions from text to xml, json and vector. */
final class Documents {
    private static final Pattern JSON_TOKEN = Pattern.compile(
            "\\G\\s*+(\"(?:[^\"\\\\\\x00-\\x1F]++|\\\\.)*+\"|-?\\d++(?:\\.\\d++)?(?:[eE][+-]?\\d++)?|true|false|null|[\\[\\]{}:,])\\s*+");

    private Documents() {}

    static String convert(String text, DataType from, DataType to, int style) {
        return switch (to.kind()) {
            case XML -> from.kind() == Kind.XML ? text : XmlText.normalize(text, Types.isUnicode(from), style == 1);
            case JSON -> json(text);
            default -> vector(text, to.length());
        };
    }

    /** The json type keeps no white space between tokens. */
    private static String json(String text) {
        StringBuilder compact = new StringBuilder();
        Matcher tokens = JSON_TOKEN.matcher(text);
        int end = 0;
        int depth = 0;
        while (tokens.find() && (depth > 0 || end == 0)) {
            char first = tokens.group(1).charAt(0);
            depth += first == '{' || first == '[' ? 1 : first == '}' || first == ']' ? -1 : 0;
            compact.append(tokens.group(1));
            end = tokens.end();
        }
        if (end < text.length() || depth != 0 || end == 0 || "{[".indexOf(compact.charAt(0)) < 0) {
            throw new SqlError(13609, "JSON text is not properly formatted.");
        }
        return compact.toString();
    }

    private static String vector(String text, int dimensions) {
        List<Float> elements = elements(json(text));
        if (elements.size() != dimensions) {
            throw new SqlError(
                    42204, "The vector dimensions " + dimensions + " and " + elements.size() + " do not match.");
        }
        return elements.stream().map(String::valueOf).collect(Collectors.joining(",", "[", "]"));
    }

    /** Eight significant digits, one fewer than a float32 can need. */
    static String vectorText(String vector) {
        return elements(vector).stream()
                .map(element -> Numbers.scientific(element, 7))
                .collect(Collectors.joining(",", "[", "]"));
    }

    private static List<Float> elements(String array) {
        try {
            return Stream.of(array.substring(1, array.length() - 1).split(",", -1))
                    .map(Float::valueOf)
                    .toList();
        } catch (NumberFormatException e) {
            throw new SqlError(13670, "Input JSON is not a valid Vector.");
        }
    }
}
