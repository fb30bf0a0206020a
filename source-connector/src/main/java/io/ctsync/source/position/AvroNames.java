package io.ctsync.source.position;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;

/** Avro allows ASCII letters, digits and underscores in a name, and no digit first. */
public final class AvroNames {
    private AvroNames() {}

    public static String legal(String name) {
        String replaced = name.replaceAll("[^A-Za-z0-9_]", "_");
        return replaced.isEmpty() || Character.isDigit(replaced.charAt(0)) ? "_" + replaced : replaced;
    }

    public static String namespace(String topic) {
        return Arrays.stream(topic.split("\\.", -1)).map(AvroNames::legal).collect(joining("."));
    }
}
