package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.types.Collation;
import io.ctsync.testkit.emulator.types.Conversions;
import io.ctsync.testkit.emulator.types.Family;
import io.ctsync.testkit.emulator.types.Types;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions on strings. */
final class StringFunctions {
    private StringFunctions() {}

    static @Nullable Scalar bind(Arguments call) {
        Collation collation = call.context().collation();
        return switch (call.function()) {
            case "LEN" ->
                call.gives(
                        call.type(0).length() == DataType.MAX ? Types.BIGINT : Types.INT,
                        v -> (long) Collation.trimPadding((String) v[0]).length(),
                        call.text(0));
            case "UPPER" -> edit(call, text -> text.toUpperCase(Locale.ROOT));
            case "LOWER" -> edit(call, text -> text.toLowerCase(Locale.ROOT));
            case "RTRIM" -> edit(call, Collation::trimPadding);
            case "LTRIM" -> edit(call, text -> text.replaceFirst("^ +", ""));
            case "TRIM" -> edit(call, text -> Collation.trimPadding(text).replaceFirst("^ +", ""));
            case "REVERSE" ->
                edit(call, text -> new StringBuilder(text).reverse().toString());
            case "LEFT" ->
                call.gives(
                        varying(call, false), v -> part((String) v[0], 1, (Long) v[1]), call.text(0), call.integer(1));
            case "RIGHT" ->
                call.gives(
                        varying(call, false),
                        v -> part((String) v[0], ((String) v[0]).length() - (Long) v[1] + 1, (Long) v[1]),
                        call.text(0),
                        call.integer(1));
            case "SUBSTRING" -> substring(call);
            case "REPLICATE" -> {
                DataType type = varying(call, true);
                yield call.gives(
                        type,
                        v -> (Long) v[1] < 0
                                ? null
                                : Conversions.convert(((String) v[0]).repeat(((Long) v[1]).intValue()), type, type),
                        call.text(0),
                        call.integer(1));
            }
            case "REPLACE" -> {
                DataType type = widest(List.of(call.text(0), call.text(1), call.text(2)));
                yield call.gives(
                        type,
                        v -> Conversions.convert(
                                replace((String) v[0], (String) v[1], (String) v[2], Collation.of(type)), type, type),
                        call.text(0),
                        call.text(1),
                        call.text(2));
            }
            case "CHARINDEX" -> {
                Collation rules = Collation.of(widest(List.of(call.text(0), call.text(1))));
                yield call.gives(
                        Types.INT,
                        v -> 1L
                                + rules.fold((String) v[1])
                                        .indexOf(rules.fold((String) v[0]), ((Long) v[2]).intValue() - 1),
                        call.text(0),
                        call.text(1),
                        call.or(2, Types.BIGINT, 1L));
            }
            case "CONCAT" -> concat(call);
            case "QUOTENAME" ->
                call.gives(
                        Types.nvarchar(258, Collation.of(call.text(0).type())),
                        v -> quote((String) v[0], (String) v[1]),
                        call.text(0),
                        call.or(1, call.sysname(), "["));
            case "NCHAR" ->
                call.gives(
                        Types.text(Kind.NCHAR, 1, collation),
                        v -> (Long) v[0] >>> 16 == 0 ? String.valueOf((char) (long) v[0]) : null,
                        call.integer(0));
            case "CHAR" ->
                call.gives(
                        Types.text(Kind.CHAR, 1, collation),
                        v -> (Long) v[0] >>> 8 == 0
                                ? new String(new byte[] {(byte) (long) v[0]}, collation.charset())
                                : null,
                        call.integer(0));
            case "UNICODE" ->
                call.gives(
                        Types.INT,
                        v -> v[0].equals("") ? null : (Object) (long) ((String) v[0]).charAt(0),
                        call.text(0));
            default -> null;
        };
    }

    private static Scalar edit(Arguments call, UnaryOperator<String> function) {
        DataType type = varying(call, false);
        return call.gives(type, v -> Conversions.convert(function.apply((String) v[0]), type, type), call.text(0));
    }

    private static DataType varying(Arguments call, boolean grows) {
        return varying(call.text(0).type(), grows);
    }

    /** Only a max argument gives a max result; any other is cut off at 8,000 bytes. */
    private static DataType varying(DataType type, boolean grows) {
        int length = grows && type.length() != DataType.MAX ? Types.longest(type) : type.length();
        return Types.text(Types.isUnicode(type) ? Kind.NVARCHAR : Kind.VARCHAR, length, Collation.of(type));
    }

    private static DataType widest(List<Scalar> texts) {
        return varying(Scalars.common(texts, "string"), true);
    }

    private static Scalar substring(Arguments call) {
        if (!Family.BINARY.includes(call.type(0))) {
            return call.gives(
                    varying(call, false),
                    v -> part((String) v[0], (Long) v[1], (Long) v[2]),
                    call.text(0),
                    call.integer(1),
                    call.integer(2));
        }
        return call.gives(
                Types.varbinary(call.type(0).length()),
                v -> part(new String((byte[]) v[0], StandardCharsets.ISO_8859_1), (Long) v[1], (Long) v[2])
                        .getBytes(StandardCharsets.ISO_8859_1),
                call.get(0),
                call.integer(1),
                call.integer(2));
    }

    private static String part(String text, long start, long length) {
        if (length < 0) {
            throw new SqlError(537, "Invalid length parameter passed to the LEFT or SUBSTRING function.");
        }
        int end = (int) Math.max(0, Math.min(text.length(), start - 1 + length));
        return text.substring((int) Math.min(end, Math.max(0, start - 1)), end);
    }

    private static String replace(String text, String sought, String replacement, Collation collation) {
        String folded = collation.fold(text);
        String pattern = collation.fold(sought);
        StringBuilder result = new StringBuilder();
        int done = 0;
        for (int at = folded.indexOf(pattern); at >= 0 && !pattern.isEmpty(); at = folded.indexOf(pattern, done)) {
            result.append(text, done, at).append(replacement);
            done = at + pattern.length();
        }
        return result.append(text, done, text.length()).toString();
    }

    private static Scalar concat(Arguments call) {
        call.get(1);
        List<Scalar> texts =
                IntStream.range(0, call.all().size()).mapToObj(call::text).toList();
        DataType type = widest(texts);
        return Scalars.lenient(
                type,
                texts,
                values -> Conversions.convert(
                        Stream.of(values)
                                .map(value -> Objects.toString(value, ""))
                                .collect(Collectors.joining()),
                        type,
                        type));
    }

    private static @Nullable String quote(String name, String mark) {
        String closer = mark.equals("[") ? "]" : mark;
        return name.length() > 128
                ? null
                : (closer.equals("]") ? "[" : mark) + name.replace(closer, closer + closer) + closer;
    }
}
