package io.ctsync.e2e.pipeline;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;

/** Random T-SQL literals over the whole range of each type. */
final class RandomLiterals {
    private RandomLiterals() {}

    static Map<String, Supplier<String>> byType(Random random) {
        Supplier<String> day =
                () -> LocalDate.of(1, 1, 2).plusDays(random.nextInt(3_652_000)).toString();
        Supplier<String> time = () ->
                DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(100 * random.nextLong(864_000_000_000L)));
        Supplier<String> text = () -> "N'"
                + random.ints(random.nextInt(20), 1, 0x10400)
                        .filter(c -> c < 0xD800 || c > 0xDFFF)
                        .filter(c -> c != '\\')
                        .mapToObj(Character::toString)
                        .collect(joining())
                        .replace("'", "''")
                + "'";
        Map<String, Supplier<String>> literals = new LinkedHashMap<>();
        literals.put("tinyint", () -> Integer.toString(random.nextInt(256)));
        literals.put("smallint", () -> Short.toString((short) random.nextInt()));
        literals.put("int", () -> Integer.toString(random.nextInt()));
        literals.put("bigint", () -> "'" + random.nextLong() + "'");
        literals.put(
                "decimal(38,17)",
                () -> "'"
                        + new BigDecimal(new BigInteger(random.nextInt(126), random), 17)
                                .negate()
                                .toPlainString() + "'");
        literals.put(
                "money", () -> "'" + BigDecimal.valueOf(random.nextLong(), 4).toPlainString() + "'");
        literals.put(
                "smallmoney",
                () -> "'" + BigDecimal.valueOf(random.nextInt(), 4).toPlainString() + "'");
        literals.put("real", () -> random.nextInt() + "E" + random.nextInt(-30, 28));
        literals.put("float", () -> random.nextLong() + "E" + random.nextInt(-300, 280));
        literals.put("nvarchar(40)", text);
        literals.put("nchar(40)", text);
        literals.put(
                "varchar(40)",
                () -> "N'"
                        + random.ints(random.nextInt(40), 0xA0, 0x100)
                                .mapToObj(Character::toString)
                                .collect(joining()) + "'");
        literals.put(
                "varbinary(20)",
                () -> "0x" + HexFormat.of().formatHex(new BigInteger(random.nextInt(150), random).toByteArray()));
        literals.put("uniqueidentifier", () -> "'" + new UUID(random.nextLong(), random.nextLong()) + "'");
        literals.put("date", () -> "'" + day.get() + "'");
        literals.put("time(7)", () -> "'" + time.get() + "'");
        literals.put("datetime2(7)", () -> "'" + day.get() + "T" + time.get() + "'");
        literals.put(
                "datetimeoffset(7)",
                () -> "'" + day.get() + "T" + time.get() + ZoneOffset.ofTotalSeconds(60 * random.nextInt(-840, 841))
                        + "'");
        literals.put(
                "datetime",
                () -> "DATEADD(ms, " + random.nextInt(86_400_000) + ", DATEADD(day, "
                        + random.nextInt(-53_000, 2_900_000) + ", CAST('19000101' AS datetime)))");
        literals.put(
                "smalldatetime",
                () -> "DATEADD(minute, " + random.nextInt(94_000_000) + ", CAST('19000101' AS datetime))");
        return literals;
    }
}
