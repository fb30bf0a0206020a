package io.ctsync.testkit.emulator.tds;

import io.ctsync.testkit.emulator.api.SqlError;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A collation's name, its five bytes on the wire, and the code page that it gives to char, varchar and text. */
record Collation(String name, int info, int sortId, CodePage codePage) {
    static final int BYTES = 5;

    private static final int LOCALE_MASK = 0xFFFFF;
    private static final int IGNORE_CASE = 1 << 20;
    private static final int IGNORE_ACCENT = 1 << 21;
    private static final int IGNORE_KANA = 1 << 22;
    private static final int IGNORE_WIDTH = 1 << 23;
    private static final int BINARY = 1 << 24;
    private static final int BINARY2 = 1 << 25;
    private static final int UTF8 = 1 << 26;
    private static final int VERSION_SHIFT = 28;
    private static final List<String> VERSIONS = List.of("", "_90", "_100", "_140");

    /** SQL collations have one sort id per sensitivity, given here for CS_AS, CI_AS and CI_AI; Windows ones have none. */
    private record Family(String name, int locale, String charset, List<Integer> sortIds) {
        Family(String name, int locale, String charset) {
            this(name, locale, charset, List.of());
        }
    }

    private static final List<String> SQL_SENSITIVITIES = List.of("_CS_AS", "_CI_AS", "_CI_AI");
    private static final List<Family> FAMILIES = List.of(
            new Family("SQL_Latin1_General_CP1", 0x409, "windows-1252", List.of(51, 52, 54)),
            new Family("SQL_Latin1_General_CP437", 0x409, "IBM437", List.of(31, 32, 34)),
            new Family("SQL_Latin1_General_CP850", 0x409, "IBM850", List.of(41, 42, 44)),
            new Family("SQL_Latin1_General_CP1250", 0x409, "windows-1250", List.of(81, 82)),
            new Family("SQL_Latin1_General_CP1251", 0x409, "windows-1251", List.of(105, 106)),
            new Family("Latin1_General", 0x409, "windows-1252"),
            new Family("French", 0x40C, "windows-1252"),
            new Family("Finnish_Swedish", 0x40B, "windows-1252"),
            new Family("Polish", 0x415, "windows-1250"),
            new Family("Cyrillic_General", 0x419, "windows-1251"),
            new Family("Greek", 0x408, "windows-1253"),
            new Family("Turkish", 0x41F, "windows-1254"),
            new Family("Hebrew", 0x40D, "windows-1255"),
            new Family("Arabic", 0x401, "windows-1256"),
            new Family("Japanese", 0x411, "MS932"),
            new Family("Japanese_XJIS", 0x411, "MS932"),
            new Family("Chinese_PRC", 0x804, "MS936"),
            new Family("Korean_Wansung", 0x412, "MS949"));

    private static final Pattern NAME =
            Pattern.compile("(.+?)(_90|_100|_140)?(_BIN2?|_C[IS]_A[IS])(_KS)?(_WS)?(_VSS)?(_SC)?(_UTF8)?");
    private static final Map<String, Collation> BY_NAME = new ConcurrentHashMap<>();
    private static final Map<Long, Collation> BY_BYTES = new ConcurrentHashMap<>();

    static Collation named(String name) {
        return BY_NAME.computeIfAbsent(name, Collation::parse);
    }

    static Collation read(WireReader in) {
        return BY_BYTES.computeIfAbsent(
                in.unsigned(BYTES), bytes -> named(nameOf(bytes.intValue(), (int) (bytes >> 32))));
    }

    void write(WireBuffer out) {
        out.i32(info).u8(sortId);
    }

    private static Collation parse(String name) {
        Matcher parts = NAME.matcher(name.toUpperCase(Locale.ROOT));
        if (!parts.matches()) {
            throw invalid(name);
        }
        Family family = FAMILIES.stream()
                .filter(candidate -> candidate.name().equalsIgnoreCase(parts.group(1)))
                .findFirst()
                .orElseThrow(() -> invalid(name));
        String sensitivity = parts.group(3);
        int info = family.locale()
                | (parts.group(2) == null ? 0 : VERSIONS.indexOf(parts.group(2)) << VERSION_SHIFT)
                | (parts.group(8) == null ? 0 : UTF8);
        if (sensitivity.startsWith("_BIN")) {
            info |= sensitivity.equals("_BIN") ? BINARY : BINARY2;
        } else {
            info |= (sensitivity.startsWith("_CI") ? IGNORE_CASE : 0)
                    | (sensitivity.endsWith("_AI") ? IGNORE_ACCENT : 0)
                    | (parts.group(4) == null ? IGNORE_KANA : 0)
                    | (parts.group(5) == null ? IGNORE_WIDTH : 0);
        }
        int sortId = 0;
        if (!family.sortIds().isEmpty()) {
            int index = SQL_SENSITIVITIES.indexOf(sensitivity);
            if (index < 0 || index >= family.sortIds().size()) {
                throw invalid(name);
            }
            sortId = family.sortIds().get(index);
        }
        Charset charset = (info & UTF8) != 0 ? StandardCharsets.UTF_8 : Charset.forName(family.charset());
        return new Collation(name, info, sortId, new CodePage(charset));
    }

    /** The wire has no bit for _SC, so it comes back only where _UTF8 implies it. */
    private static String nameOf(int info, int sortId) {
        Family family = FAMILIES.stream()
                .filter(candidate -> sortId == 0
                        ? candidate.sortIds().isEmpty() && candidate.locale() == (info & LOCALE_MASK)
                        : candidate.sortIds().contains(sortId))
                .findFirst()
                .orElseThrow(() -> invalid(Integer.toHexString(info) + "/" + sortId));
        String prefix = family.name() + VERSIONS.get(info >>> VERSION_SHIFT);
        boolean utf8 = (info & UTF8) != 0;
        if ((info & (BINARY | BINARY2)) != 0) {
            return prefix + ((info & BINARY) != 0 ? "_BIN" : "_BIN2") + (utf8 ? "_UTF8" : "");
        }
        return prefix
                + ((info & IGNORE_CASE) != 0 ? "_CI" : "_CS")
                + ((info & IGNORE_ACCENT) != 0 ? "_AI" : "_AS")
                + ((info & IGNORE_KANA) != 0 ? "" : "_KS")
                + ((info & IGNORE_WIDTH) != 0 ? "" : "_WS")
                + (utf8 ? "_SC_UTF8" : "");
    }

    private static SqlError invalid(String name) {
        return new SqlError(448, "Invalid collation '" + name + "'.");
    }
}
