package io.ctsync.testkit.emulator.tds;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Converts float32 vectors between the engine's JSON array and the wire. */
final class Vectors {
    static final int FLOAT32 = 0;
    private static final int HEADER_BYTES = 8;
    private static final int MAGIC = 0xA9;
    private static final int LAYOUT_VERSION = 1;

    private Vectors() {}

    static int bytes(int dimensions) {
        return HEADER_BYTES + Float.BYTES * dimensions;
    }

    static int dimensions(int bytes) {
        return (bytes - HEADER_BYTES) / Float.BYTES;
    }

    static void write(WireBuffer out, String json) {
        List<Float> elements = parse(json);
        out.u8(MAGIC).u8(LAYOUT_VERSION).u16(elements.size()).u8(FLOAT32).unsigned(0, 3);
        elements.forEach(element -> out.i32(Float.floatToRawIntBits(element)));
    }

    static String read(WireReader in, int length) {
        in.skip(HEADER_BYTES);
        StringJoiner json = new StringJoiner(",", "[", "]");
        for (int i = dimensions(length); i > 0; i--) {
            json.add(Float.toString(Float.intBitsToFloat(in.i32())));
        }
        return json.toString();
    }

    /** The text for a client without vector support: eight significant digits, one fewer than a float32 can need. */
    static String rounded(String json) {
        return parse(json).stream()
                .map(element -> String.format(Locale.ROOT, "%.7e", new BigDecimal(element.doubleValue())))
                .map(text -> text.replaceFirst("e([+-])", "e$10"))
                .collect(Collectors.joining(",", "[", "]"));
    }

    private static List<Float> parse(String json) {
        String elements = json.substring(json.indexOf('[') + 1, json.lastIndexOf(']'));
        return Arrays.stream(elements.split(",")).map(Float::valueOf).toList();
    }
}
