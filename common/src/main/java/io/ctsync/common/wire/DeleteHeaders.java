package io.ctsync.common.wire;

import static java.util.stream.Collectors.joining;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.Origin;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;

/**
 * What a tombstone needs in order to be applied alone, as it must be once compaction has removed the delete before
 * it. The values are URL-encoded because Connect's default header converter reinterprets text that looks like JSON.
 */
public record DeleteHeaders(Origin origin, List<Column> key) {
    public static final String TABLE = "ctsync.table";
    public static final String STAMP = "ctsync.stamp";

    public String formatTable() {
        StringJoiner text = new StringJoiner("/").add(encode(RowParameters.of(origin)));
        key.forEach(column -> text.add(encode(RowParameters.of(column))));
        return text.toString();
    }

    public static DeleteHeaders parseTable(String text) {
        List<Map<String, String>> parts =
                Arrays.stream(text.split("/", -1)).map(DeleteHeaders::decode).toList();
        return new DeleteHeaders(
                RowParameters.origin(parts.get(0)).orElseThrow(() -> malformed(TABLE)),
                parts.stream()
                        .skip(1)
                        .map(part -> RowParameters.column(part).orElseThrow(() -> malformed(TABLE)))
                        .toList());
    }

    public static String formatStamp(RecordVersion stamp) {
        return "format=" + SourceBlock.FORMAT + "&table_created=" + stamp.tableCreated() + "&generation="
                + stamp.generation() + "&full_copy=" + stamp.fullCopy() + "&definition=" + stamp.definition() + "&run="
                + stamp.run() + "&as_of_version="
                + stamp.asOf()
                + (stamp.databaseId() == null ? "" : "&" + SourceBlock.DATABASE_ID + "=" + stamp.databaseId()) + "&"
                + SourceBlock.OBJECT_ID + "=" + stamp.objectId();
    }

    public static RecordVersion parseStamp(String text) {
        Map<String, String> fields = decode(text);
        Function<String, Long> number = name -> Long.valueOf(RowParameters.required(fields, name));
        SourceBlock.requireKnownFormat(number.apply("format").intValue());
        return new RecordVersion(
                number.apply("table_created"),
                number.apply("generation"),
                Boolean.parseBoolean(fields.get("full_copy")),
                number.apply("definition"),
                number.apply("run"),
                number.apply("as_of_version"),
                fields.get(SourceBlock.DATABASE_ID),
                Integer.parseInt(fields.getOrDefault(SourceBlock.OBJECT_ID, "0")));
    }

    private static String encode(Map<String, String> fields) {
        return fields.entrySet().stream()
                .map(field -> field.getKey() + "=" + URLEncoder.encode(field.getValue(), StandardCharsets.UTF_8))
                .collect(joining("&"));
    }

    private static Map<String, String> decode(String text) {
        Map<String, String> fields = new HashMap<>();
        for (String field : text.split("&", -1)) {
            String[] pair = field.split("=", 2);
            fields.put(pair[0], pair.length == 2 ? URLDecoder.decode(pair[1], StandardCharsets.UTF_8) : "");
        }
        return fields;
    }

    private static IllegalArgumentException malformed(String header) {
        return new IllegalArgumentException("the header " + header + " is malformed");
    }
}
