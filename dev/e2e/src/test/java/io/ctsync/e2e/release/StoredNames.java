package io.ctsync.e2e.release;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Finds the names and digests in stored data. A reader that takes a missing name for its default would hide a rename, so
 * the tests also check that each released name is still written.
 */
final class StoredNames {
    /** A JSON property, a parameter of a query string, or a digest in hex. */
    private static final Pattern NAME = Pattern.compile("\"\\w+\\\\?\":|[\\w.]+=|\\b(?!\\d+\\b)[0-9a-f]{16,}\\b");

    private StoredNames() {}

    static Set<String> in(String text) {
        return new TreeSet<>(
                NAME.matcher(text).results().map(MatchResult::group).toList());
    }

    /** By kind of record and table. */
    static Map<String, Set<String>> in(List<SinkRecord> records) {
        Map<String, Set<String>> byKind = new HashMap<>();
        for (SinkRecord record : records) {
            String table = record.value() instanceof Struct value
                    ? value.getStruct("source").getString("table")
                    : "";
            Set<String> names = byKind.computeIfAbsent(kind(record) + " " + table, unused -> new TreeSet<>());
            collect("key", record.keySchema(), names);
            collect("value", record.valueSchema(), names);
            record.headers()
                    .forEach(header ->
                            in(header.value().toString()).forEach(name -> names.add(header.key() + " " + name)));
            if (record.value() instanceof Struct value && value.schema().field("notice") != null) {
                names.addAll(in(String.valueOf(value.get("notice"))));
            }
        }
        return byKind;
    }

    /** A change's op, a control record's type, or "tombstone". */
    static String kind(SinkRecord record) {
        return record.value() instanceof Struct value
                ? value.getString(value.schema().field("op") == null ? "type" : "op")
                : "tombstone";
    }

    private static void collect(String path, Schema schema, Set<String> names) {
        if (schema == null) {
            return;
        }
        names.add(path + " " + schema.type() + " " + schema.name());
        if (schema.parameters() != null) {
            schema.parameters().keySet().forEach(parameter -> names.add(path + " " + parameter));
        }
        if (schema.type() == Schema.Type.ARRAY) {
            collect(path + "[]", schema.valueSchema(), names);
        } else if (schema.type() == Schema.Type.STRUCT) {
            for (Field field : schema.fields()) {
                // A column's name is the user's, and the scenarios drop and rename some.
                boolean isColumn = field.schema().parameters() != null
                        && field.schema().parameters().containsKey("ctsync.id");
                collect(path + "." + (isColumn ? "*" : field.name()), field.schema(), names);
            }
        }
    }
}
