package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.SqlError;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** hierarchyid's binary form, a bit string whose order is depth-first order. */
public final class HierarchyIds {
    private static final Pattern PATH = Pattern.compile("/(-?\\d{1,15}(\\.-?\\d{1,15})*/)*");

    /** Each x takes a bit of the label's distance from the range's first; other bits are fixed. */
    private record Range(long first, String prefix, String body) {
        int width() {
            return body.replaceAll("[01]", "").length();
        }
    }

    private static final List<Range> RANGES = List.of(
            new Range(-281479271682120L, "000100", "xxxxxxxxxxxxxx0xxxxxxxxxxxxxxxxxxxxx0xxxxxx0xxx0x1xxx"),
            new Range(-4294971464L, "000101", "xxxxxxxxxxxxxxxxxxx0xxxxxx0xxx0x1xxx"),
            new Range(-4168, "000110", "xxxxx0xxx0x1xxx"),
            new Range(-72, "0010", "xx0x1xxx"),
            new Range(-8, "00111", "xxx"),
            new Range(0, "01", "xx"),
            new Range(4, "100", "xx"),
            new Range(8, "101", "xxx"),
            new Range(16, "110", "xx0x1xxx"),
            new Range(80, "1110", "xxx0xxx0x1xxx"),
            new Range(1104, "11110", "xxxxx0xxx0x1xxx"),
            new Range(5200, "111110", "xxxxxxxxxxxxxxxxxxx0xxxxxx0xxx0x1xxx"),
            new Range(4294972496L, "111111", "xxxxxxxxxxxxxx0xxxxxxxxxxxxxxxxxxxxx0xxxxxx0xxx0x1xxx"));

    private HierarchyIds() {}

    public static byte[] parse(String path) {
        if (!PATH.matcher(path).matches()) {
            throw invalid();
        }
        StringBuilder bits = new StringBuilder();
        Matcher labels = Pattern.compile("(-?\\d+)([./])").matcher(path);
        while (labels.find()) {
            boolean endsLevel = labels.group(2).equals("/");
            // A label before a dot is stored one higher, which sorts /1.1/ between /1/ and /2/.
            append(bits, Long.parseLong(labels.group(1)) + (endsLevel ? 0 : 1));
            bits.append(endsLevel ? '1' : '0');
        }
        byte[] bytes = new byte[(bits.length() + 7) / 8];
        for (int i = 0; i < bits.length(); i++) {
            bytes[i / 8] |= (byte) ((bits.charAt(i) - '0') << (7 - i % 8));
        }
        return bytes;
    }

    private static void append(StringBuilder bits, long label) {
        Range range = RANGES.stream()
                .filter(candidate -> label >= candidate.first && label - candidate.first < 1L << candidate.width())
                .findFirst()
                .orElseThrow(HierarchyIds::invalid);
        bits.append(range.prefix);
        int remaining = range.width();
        for (char slot : range.body.toCharArray()) {
            bits.append(slot == 'x' ? (char) ('0' + ((label - range.first) >> --remaining & 1)) : slot);
        }
    }

    public static String path(byte[] bytes) {
        StringBuilder all = new StringBuilder();
        for (byte part : bytes) {
            all.append(Integer.toBinaryString(0x100 | (part & 0xFF)), 1, 9);
        }
        StringBuilder path = new StringBuilder("/");
        String rest = all.toString();
        while (rest.contains("1")) {
            String bits = rest;
            Range range = RANGES.stream()
                    .filter(r -> bits.startsWith(r.prefix) && bits.length() > r.prefix.length() + r.body.length())
                    .findFirst()
                    .orElseThrow(HierarchyIds::invalid);
            int position = range.prefix.length();
            long distance = 0;
            for (char slot : range.body.toCharArray()) {
                int bit = bits.charAt(position++) - '0';
                distance = slot == 'x' ? distance << 1 | bit : distance;
            }
            boolean endsLevel = bits.charAt(position) == '1';
            path.append(range.first + distance - (endsLevel ? 0 : 1)).append(endsLevel ? '/' : '.');
            rest = bits.substring(position + 1);
        }
        return path.toString();
    }

    private static SqlError invalid() {
        return new SqlError(6522, "A .NET Framework error occurred: the input is not a valid hierarchyid.");
    }
}
