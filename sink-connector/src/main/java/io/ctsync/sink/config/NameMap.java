package io.ctsync.sink.config;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** A list of from:to pairs of dotted names. A part that holds a dot, colon or comma goes in [brackets]. */
public final class NameMap {
    private static final String PART = "\\s*(\\[(?:[^]]++|]])++]|[^.:,\\[\\s][^.:,]*)\\s*";

    private final Map<List<String>, List<String>> pairs;

    private NameMap(Map<List<String>, List<String>> pairs) {
        this.pairs = pairs;
    }

    public static NameMap parse(String text, int fromParts, int toParts) {
        return parse(text, fromParts, toParts, false);
    }

    /** A name may stand alone, and then maps to no parts. */
    public static NameMap parseList(String text, int parts) {
        return parse(text, parts, parts, true);
    }

    private static NameMap parse(String text, int fromParts, int toParts, boolean alone) {
        Matcher pair = Pattern.compile(
                        dotted(fromParts) + "(?::" + dotted(toParts) + (alone ? ")?" : ")") + "(?:,\\s*|\\z)")
                .matcher(text.strip());
        Map<List<String>, List<String>> pairs = new LinkedHashMap<>();
        while (pair.regionStart() < pair.regionEnd()) {
            if (!pair.lookingAt()) {
                throw new IllegalArgumentException("Write comma-separated "
                        + (alone
                                ? "names like schema.name"
                                : "pairs like " + example(fromParts) + ":" + example(toParts))
                        + ", with [brackets] around a name that holds a dot, colon or comma.");
            }
            List<String> parts = IntStream.rangeClosed(1, fromParts + toParts)
                    .filter(group -> pair.group(group) != null)
                    .mapToObj(group -> unquote(pair.group(group).strip()))
                    .toList();
            if (pairs.put(parts.subList(0, fromParts), parts.subList(fromParts, parts.size())) != null) {
                throw new IllegalArgumentException(
                        String.join(".", parts.subList(0, fromParts)) + " is mapped twice. Remove one pair.");
            }
            pair.region(pair.end(), pair.regionEnd());
        }
        return new NameMap(pairs);
    }

    public static ConfigDef.Validator validator(int fromParts, int toParts) {
        return validator(text -> parse(text, fromParts, toParts));
    }

    public static ConfigDef.Validator validator(Consumer<String> parser) {
        return (key, value) -> {
            try {
                parser.accept(Objects.toString(value, ""));
            } catch (IllegalArgumentException e) {
                throw new ConfigException(key, value, e.getMessage());
            }
        };
    }

    Set<List<String>> names() {
        return pairs.keySet();
    }

    /** Prefers the exact spelling, and takes any letter case. */
    Optional<List<String>> get(String... from) {
        return Optional.ofNullable(pairs.get(List.of(from)))
                .or(() -> pairs.entrySet().stream()
                        .filter(pair -> IntStream.range(0, from.length)
                                .allMatch(i -> pair.getKey().get(i).equalsIgnoreCase(from[i])))
                        .map(Map.Entry::getValue)
                        .findFirst());
    }

    private static String dotted(int parts) {
        return String.join("\\.", Collections.nCopies(parts, PART));
    }

    private static String example(int parts) {
        return String.join(".", List.of("schema", "table", "column").subList(0, parts))
                .replaceFirst("^schema$", "name");
    }

    private static String unquote(String part) {
        return part.startsWith("[") ? part.substring(1, part.length() - 1).replace("]]", "]") : part;
    }
}
