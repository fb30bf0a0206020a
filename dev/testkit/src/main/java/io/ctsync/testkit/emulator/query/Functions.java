package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.api.Variant;
import io.ctsync.testkit.emulator.types.Collation;
import io.ctsync.testkit.emulator.types.Conversions;
import io.ctsync.testkit.emulator.types.Family;
import io.ctsync.testkit.emulator.types.HierarchyIds;
import io.ctsync.testkit.emulator.types.Numbers;
import io.ctsync.testkit.emulator.types.Ordering;
import io.ctsync.testkit.emulator.types.Spatial;
import io.ctsync.testkit.emulator.types.Types;
import io.ctsync.testkit.emulator.types.Unsupported;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a built-in function, and holds those on nulls, numbers and the special types. */
final class Functions {
    private Functions() {}

    static Scalar bind(Arguments call) {
        return Stream.<Function<Arguments, @Nullable Scalar>>of(
                        Functions::general,
                        Functions::onSpecialTypes,
                        StringFunctions::bind,
                        DateFunctions::bind,
                        MetadataFunctions::bind,
                        ServerFunctions::bind)
                .map(group -> group.apply(call))
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(() -> new SqlError(
                        195, 15, "'" + call.function() + "' is not a built-in function name that the emulator knows."));
    }

    private static @Nullable Scalar general(Arguments call) {
        List<Scalar> all = call.all();
        return switch (call.function()) {
            case "ISNULL" -> isNull(call);
            case "COALESCE" -> {
                call.get(1);
                yield Scalars.choice(
                        all.subList(0, all.size() - 1).stream()
                                .map(value ->
                                        Conditions.test("NOT", List.of(Conditions.test("IS NULL", List.of(value)))))
                                .toList(),
                        all);
            }
            case "NULLIF" ->
                Scalars.choice(
                        List.of(Conditions.compare("=", call.get(0), call.get(1))), List.of(Scalar.NULL, call.get(0)));
            case "ABS" -> onNumber(call, BigDecimal::abs);
            case "SIGN" -> onNumber(call, number -> BigDecimal.valueOf(number.signum()));
            case "FLOOR" -> onNumber(call, number -> number.setScale(0, RoundingMode.FLOOR));
            case "CEILING" -> onNumber(call, number -> number.setScale(0, RoundingMode.CEILING));
            case "ROUND" ->
                call.gives(
                        call.type(0),
                        v -> number(
                                Numbers.exact(v[0]).setScale(((Long) v[1]).intValue(), RoundingMode.HALF_UP),
                                call.type(0)),
                        call.get(0),
                        call.integer(1));
            case "POWER" ->
                call.gives(
                        call.type(0),
                        v -> Conversions.convert(Math.pow((Double) v[0], (Double) v[1]), Types.FLOAT, call.type(0)),
                        call.real(0),
                        call.real(1));
            case "RAND" ->
                call.constant(Types.FLOAT, ThreadLocalRandom.current().nextDouble());
            case "NEWID", "NEWSEQUENTIALID" -> Scalars.fresh(Types.GUID, UUID::randomUUID);
            case "DATALENGTH" ->
                call.gives(
                        call.type(0).length() == DataType.MAX && !Types.isLegacyLob(call.type(0))
                                ? Types.BIGINT
                                : Types.INT,
                        v -> dataLength(v[0], call.type(0)),
                        call.get(0));
            case "CHECKSUM", "BINARY_CHECKSUM" -> checksum(call);
            case "HASHBYTES" -> {
                if (!Family.CHARACTER.includes(call.type(1)) && !Family.BINARY.includes(call.type(1))) {
                    throw call.invalid(1);
                }
                yield call.gives(
                        Types.varbinary(8000),
                        v -> hash((String) v[0], Conversions.bytes(v[1], call.type(1), Conversions.NO_STYLE)),
                        call.text(0),
                        call.get(1));
            }
            default -> null;
        };
    }

    private static Scalar isNull(Arguments call) {
        DataType type = call.type(Scalars.isNullKeyword(call.get(0)) ? 1 : 0);
        List<Scalar> operands =
                call.all().stream().map(value -> Scalars.coerce(value, type)).toList();
        if (operands.size() != 2) {
            throw call.wrongCount();
        }
        return Scalars.fold(
                new Scalar.Computed(
                        type,
                        call.get(0).strength(),
                        operands,
                        v -> v[0] != null ? v[0] : v[1],
                        Scalars.isNullable(call.get(0)) && Scalars.isNullable(call.get(1))),
                operands);
    }

    private static Scalar onNumber(Arguments call, UnaryOperator<BigDecimal> function) {
        Scalar operand = Family.of(call.type(0)).isNumber() ? call.get(0) : call.real(0);
        return call.gives(operand.type(), v -> number(function.apply(Numbers.exact(v[0])), operand.type()), operand);
    }

    private static Object number(BigDecimal value, DataType type) {
        return Conversions.convert(value, Types.decimal(38, 0), type);
    }

    private static long dataLength(Object value, DataType type) {
        if (value instanceof Variant variant) {
            return dataLength(variant.value(), variant.type());
        }
        if (value instanceof String text && type.kind() != Kind.VECTOR) {
            return Types.isUnicode(type) || type.kind() == Kind.XML
                    ? 2L * text.length()
                    : Collation.of(type).byteLength(text);
        }
        return value instanceof byte[] bytes ? bytes.length : Types.maxLength(type);
    }

    /** Equal values give equal sums, as on a real server, but not the same numbers. */
    private static Scalar checksum(Arguments call) {
        boolean exact = call.function().startsWith("BINARY");
        return Scalars.lenient(Types.INT, call.all(), values -> {
            int sum = 0;
            for (int i = 0; i < values.length; i++) {
                Object value = values[i] == null || (exact && values[i] instanceof String)
                        ? values[i]
                        : Ordering.identity(values[i], call.type(i));
                sum = Integer.rotateLeft(sum, 4) ^ Objects.hashCode(value);
            }
            return (long) sum;
        });
    }

    private static byte @Nullable [] hash(String algorithm, byte[] input) {
        try {
            return MessageDigest.getInstance(algorithm.toUpperCase(Locale.ROOT).replace("SHA2_", "SHA-"))
                    .digest(input);
        } catch (NoSuchAlgorithmException e) {
            return null;
        }
    }

    private static @Nullable Scalar onSpecialTypes(Arguments call) {
        String name = call.function();
        DataType text = Types.nvarchar(DataType.MAX, call.context().collation());
        return switch (name) {
            case "SQL_VARIANT_PROPERTY" ->
                call.gives(
                        Types.VARIANT,
                        v -> variantProperty(call, (Variant) v[0], (String) v[1]),
                        Scalars.coerce(call.get(0), Types.VARIANT),
                        call.text(1));
            case "HIERARCHYID::Parse" -> call.gives(owner(call), v -> HierarchyIds.parse((String) v[0]), call.text(0));
            case "HIERARCHYID::GetRoot" -> call.constant(owner(call), new byte[0]);
            case "GEOGRAPHY::Point", "GEOMETRY::Point" ->
                call.gives(
                        owner(call),
                        v -> Spatial.point((Double) v[0], (Double) v[1], (Long) v[2]),
                        call.real(0),
                        call.real(1),
                        call.integer(2));
            case "GEOGRAPHY::STGeomFromText", "GEOMETRY::STGeomFromText" ->
                call.gives(
                        owner(call),
                        v -> Spatial.parse((String) v[0], owner(call), (Long) v[1]),
                        call.text(0),
                        call.integer(1));
            case ".ToString", ".STAsText" -> Scalars.convert(target(call), text, true, Conversions.NO_STYLE);
            case ".Serialize" ->
                Scalars.convert(target(call), Types.varbinary(DataType.MAX), true, Conversions.NO_STYLE);
            case ".STSrid" -> call.gives(Types.INT, v -> Spatial.srid((byte[]) v[0]), target(call));
            default -> null;
        };
    }

    private static DataType owner(Arguments call) {
        String type = call.function().substring(0, call.function().indexOf(':'));
        return Objects.requireNonNull(Types.named(type, List.of(), 1, Collation.SERVER));
    }

    private static Scalar target(Arguments call) {
        if (!Family.CLR.includes(call.type(0))) {
            throw new SqlError(258, 15, "Cannot call methods on " + Types.name(call.type(0)) + ".");
        }
        return call.get(0);
    }

    private static @Nullable Variant variantProperty(Arguments call, Variant variant, String property) {
        DataType type = variant.type();
        return switch (property.toLowerCase(Locale.ROOT)) {
            case "basetype" -> new Variant(call.sysname(), Types.name(type));
            case "precision" -> new Variant(Types.INT, (long) Types.precision(type));
            case "scale" -> new Variant(Types.INT, (long) Types.scale(type));
            case "maxlength" -> new Variant(Types.INT, (long) Types.maxLength(type));
            case "collation" -> type.collation() == null ? null : new Variant(call.sysname(), type.collation());
            default -> throw Unsupported.feature("the variant property " + property);
        };
    }
}
