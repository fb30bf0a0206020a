package io.ctsync.e2e.demo;

import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;

/** Random values as T-SQL literals, which reach the server without the driver's conversions. */
final class Literals {
    private static final List<String> LATIN = List.of("", "plain", "it''s", "café", "padded  ", "a\tb\\c", "NULL");
    private static final List<String> UNICODE =
            List.of("", "Zoë", "Пётр", "山田", "محمد", "😀", "O''Brien", "two\nlines", "\"quoted\"");

    private Literals() {}

    static String below(Random random, int bound) {
        return Integer.toString(random.nextInt(bound));
    }

    static String decimal(Random random, int scale) {
        return BigDecimal.valueOf(random.nextInt(), scale).toPlainString();
    }

    static String floating(Random random) {
        return String.format(Locale.ROOT, "%.16e", random.nextGaussian() * 1000);
    }

    static String latinText(Random random) {
        return "'" + pick(random, LATIN) + "'";
    }

    static String unicodeText(Random random) {
        return "N'" + pick(random, UNICODE) + pick(random, UNICODE) + "'";
    }

    /** Now and then too long for a column other than a max type. */
    static String longText(Random random) {
        return "N'" + pick(random, UNICODE).repeat(random.nextInt(20) == 0 ? 2000 : 2) + "'";
    }

    static String bytes(Random random) {
        byte[] bytes = new byte[random.nextInt(17)];
        random.nextBytes(bytes);
        return "0x" + HexFormat.of().formatHex(bytes);
    }

    static String guid(Random random) {
        return "'" + new UUID(random.nextLong(), random.nextLong()) + "'";
    }

    static String date(Random random) {
        return moment(random, "uuuu-MM-dd", "");
    }

    static String time(Random random) {
        return moment(random, "HH:mm:ss.SSS", "");
    }

    static String timestamp(Random random, int digits) {
        return moment(random, "uuuu-MM-dd'T'HH:mm:ss." + "S".repeat(digits), "");
    }

    static String offsetTimestamp(Random random) {
        return moment(random, "uuuu-MM-dd'T'HH:mm:ss.SSSSSSS", pick(random, List.of("+00:00", "-08:00", "+05:45")));
    }

    /** The outer cast keeps each base type: rows of one VALUES list would otherwise be converted to a common one. */
    static String variant(Random random) {
        String typed = switch (random.nextInt(11)) {
            case 0 -> below(random, 2) + " AS bit";
            case 1 -> below(random, 256) + " AS tinyint";
            case 2 -> below(random, 256) + " AS int";
            case 3 -> decimal(random, 2) + " AS decimal(12,2)";
            case 4 -> floating(random) + " AS float";
            case 5 -> latinText(random) + " AS varchar(20)";
            case 6 -> unicodeText(random) + " AS nvarchar(40)";
            case 7 -> bytes(random) + " AS varbinary(16)";
            case 8 -> guid(random) + " AS uniqueidentifier";
            case 9 -> date(random) + " AS date";
            default -> timestamp(random, 7) + " AS datetime2(7)";
        };
        return "CAST(CAST(" + typed + ") AS sql_variant)";
    }

    private static String moment(Random random, String pattern, String suffix) {
        LocalDateTime moment =
                LocalDateTime.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000_000), ZoneOffset.UTC);
        return "'" + DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(moment) + suffix + "'";
    }

    private static String pick(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
