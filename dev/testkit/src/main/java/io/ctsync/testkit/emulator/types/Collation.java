package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.SqlError;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.text.Normalizer;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;

/** A collation's code page, equality and order. Weights come from Unicode decomposition, not from Windows' tables. */
public final class Collation implements Comparator<String> {
    private static final Pattern NAME = Pattern.compile(
            "(SQL_Latin1_General_CP1|(?:Latin1_General|Cyrillic_General)(?:_100)?|Japanese)"
                    + "_(BIN2?|C[IS]_A[IS](?:_SC)?)(_UTF8)?",
            Pattern.CASE_INSENSITIVE);
    private static final char[] WITHOUT_CASE = new char[0x10000];
    private static final char[] BASE_LETTER = new char[0x10000];
    private static final Map<String, Collation> BY_NAME = new ConcurrentHashMap<>();
    private static final List<Collation> BY_ID = new CopyOnWriteArrayList<>();

    /** The server's collation, and so tempdb's. */
    public static final Collation SERVER = named("SQL_Latin1_General_CP1_CI_AS");

    static {
        for (int c = 0; c <= Character.MAX_VALUE; c++) {
            char lower = Character.toLowerCase((char) c);
            String parts = Normalizer.normalize(String.valueOf(lower), Normalizer.Form.NFD);
            boolean accented = parts.length() > 1 && Character.getType(parts.charAt(1)) == Character.NON_SPACING_MARK;
            WITHOUT_CASE[c] = lower;
            BASE_LETTER[c] = accented ? parts.charAt(0) : lower;
        }
    }

    private final String name;
    private final int id;
    private final int codePage;
    private final Charset charset;
    private final boolean binary;
    private final boolean caseSensitive;
    private final boolean accentSensitive;

    private Collation(String name, int id) {
        String upper = name.toUpperCase(Locale.ROOT);
        this.name = upper.replace("LATIN1_GENERAL", "Latin1_General")
                .replace("CYRILLIC_GENERAL", "Cyrillic_General")
                .replace("JAPANESE", "Japanese");
        this.id = id;
        codePage =
                upper.endsWith("_UTF8") ? 65001 : upper.startsWith("CYR") ? 1251 : upper.startsWith("JAP") ? 932 : 1252;
        charset = Charset.forName(codePage == 65001 ? "UTF-8" : "windows-" + codePage);
        binary = upper.contains("_BIN");
        caseSensitive = upper.contains("_CS");
        accentSensitive = upper.contains("_AS");
    }

    public static Collation named(String name) {
        Collation known = BY_NAME.get(name);
        return known != null ? known : register(name);
    }

    private static synchronized Collation register(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new SqlError(448, "Invalid collation '" + name + "'.");
        }
        Collation collation = BY_ID.stream()
                .filter(known -> known.name.equalsIgnoreCase(name))
                .findFirst()
                .orElseGet(() -> new Collation(name, BY_ID.size()));
        if (collation.id == BY_ID.size()) {
            BY_ID.add(collation);
        }
        BY_NAME.put(name, collation);
        return collation;
    }

    public static Collation of(DataType type) {
        return type.collation() == null ? SERVER : named(type.collation());
    }

    public static Collation withId(int id) {
        return BY_ID.get(id);
    }

    public String name() {
        return name;
    }

    public int id() {
        return id;
    }

    public int codePage() {
        return codePage;
    }

    public Charset charset() {
        return charset;
    }

    /** What a varchar holds of the text: '?' for each UTF-16 unit that the code page lacks. */
    public String narrow(String text) {
        if (isAscii(text)) {
            return text;
        }
        if (codePage == 65001) {
            return new String(text.getBytes(charset), charset);
        }
        char[] units = text.toCharArray();
        CharsetEncoder encoder = charset.newEncoder();
        for (int i = 0; i < units.length; i++) {
            units[i] = encoder.canEncode(units[i]) ? units[i] : '?';
        }
        return new String(units);
    }

    public int byteLength(String text) {
        return codePage == 1251 || codePage == 1252 || isAscii(text) ? text.length() : text.getBytes(charset).length;
    }

    /** None of these collations has _WS, so the full-width forms of ASCII equal it. */
    private static char halfWidth(char c) {
        return c >= '！' && c <= '～' ? (char) (c - '！' + '!') : c;
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 127) {
                return false;
            }
        }
        return true;
    }

    public boolean same(String left, String right) {
        return compare(left, right, 0) == 0;
    }

    @Override
    public int compare(String left, String right) {
        return compare(left, right, 0);
    }

    /** Compares from an offset, the shorter text padded with spaces: letters first, then accents, then case. */
    public int compare(String left, String right, int from) {
        int byAccent = 0;
        int byCase = 0;
        for (int i = from; i < left.length() || i < right.length(); i++) {
            char a = i < left.length() ? left.charAt(i) : ' ';
            char b = i < right.length() ? right.charAt(i) : ' ';
            if (a == b) {
                continue;
            }
            if (binary) {
                return a - b;
            }
            a = halfWidth(a);
            b = halfWidth(b);
            if (BASE_LETTER[a] != BASE_LETTER[b]) {
                return weight(BASE_LETTER[a]) - weight(BASE_LETTER[b]);
            }
            if (byAccent == 0 && accentSensitive) {
                byAccent = WITHOUT_CASE[a] - WITHOUT_CASE[b];
            }
            if (byCase == 0 && caseSensitive) {
                byCase = Boolean.compare(a != WITHOUT_CASE[a], b != WITHOUT_CASE[b]);
            }
        }
        return byAccent != 0 ? byAccent : byCase;
    }

    private static int weight(char c) {
        return Character.isLetterOrDigit(c) ? 0x10000 + c : c;
    }

    /** Maps each character to one that stands for all its equals. */
    public String fold(String text) {
        if (binary) {
            return text;
        }
        char[] units = text.toCharArray();
        for (int i = 0; i < units.length; i++) {
            char folded = (accentSensitive ? WITHOUT_CASE : BASE_LETTER)[units[i]];
            units[i] = caseSensitive && units[i] != WITHOUT_CASE[units[i]] ? Character.toUpperCase(folded) : folded;
        }
        return new String(units);
    }

    public static String trimPadding(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        return text.substring(0, end);
    }
}
