package io.ctsync.testkit.emulator.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A name of up to three parts; those left out are empty. */
public record ObjectName(String database, String schema, String name) {
    public static ObjectName of(List<String> parts) {
        int last = parts.size() - 1;
        return new ObjectName(
                last >= 2 ? parts.get(last - 2) : "", last >= 1 ? parts.get(last - 1) : "", parts.get(last));
    }

    /** The parts of a name given as a string, as to OBJECT_ID; none if it is malformed. */
    public static List<String> split(String text) {
        Matcher part = Pattern.compile("\\G(?:\\[((?:[^]]|]])*+)] *|\"((?:[^\"]|\"\")*+)\" *|([^.\\[\\]\"]*))(\\.|\\z)")
                .matcher(text);
        List<String> parts = new ArrayList<>();
        while (part.find()) {
            if (part.group(1) != null) {
                parts.add(part.group(1).replace("]]", "]"));
            } else {
                parts.add(part.group(2) != null ? part.group(2).replace("\"\"", "\"") : part.group(3));
            }
            if (part.group(4).isEmpty()) {
                return parts;
            }
        }
        return List.of();
    }

    public boolean isTemporary() {
        return name.startsWith("#");
    }

    @Override
    public String toString() {
        return (database.isEmpty() ? "" : database + ".") + (schema.isEmpty() ? "" : schema + ".") + name;
    }
}
