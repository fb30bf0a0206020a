package io.ctsync.testkit.emulator.types;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.SqlError;
import java.util.EnumSet;
import java.util.List;

/** Which types convert to which, which can be compared, and which one wins when two meet. */
public final class TypeRules {
    private static final List<Kind> LOWEST_PRECEDENCE_FIRST = List.of(
            Kind.BINARY,
            Kind.VARBINARY,
            Kind.CHAR,
            Kind.VARCHAR,
            Kind.NCHAR,
            Kind.NVARCHAR,
            Kind.UNIQUEIDENTIFIER,
            Kind.ROWVERSION,
            Kind.IMAGE,
            Kind.TEXT,
            Kind.NTEXT,
            Kind.BIT,
            Kind.TINYINT,
            Kind.SMALLINT,
            Kind.INT,
            Kind.BIGINT,
            Kind.SMALLMONEY,
            Kind.MONEY,
            Kind.DECIMAL,
            Kind.NUMERIC,
            Kind.REAL,
            Kind.FLOAT,
            Kind.TIME,
            Kind.DATE,
            Kind.SMALLDATETIME,
            Kind.DATETIME,
            Kind.DATETIME2,
            Kind.DATETIMEOFFSET,
            Kind.XML,
            Kind.SQL_VARIANT,
            Kind.JSON,
            Kind.VECTOR,
            Kind.HIERARCHYID,
            Kind.GEOMETRY,
            Kind.GEOGRAPHY);

    private enum Route {
        IMPLICIT,
        EXPLICIT,
        NONE
    }

    private TypeRules() {}

    public static DataType common(DataType a, DataType b) {
        boolean first = LOWEST_PRECEDENCE_FIRST.indexOf(a.kind()) >= LOWEST_PRECEDENCE_FIRST.indexOf(b.kind());
        DataType high = first ? a : b;
        DataType low = first ? b : a;
        Family family = Family.of(high);
        if (family == Family.EXACT && !Types.isMoney(high) && Family.of(low).isNumber()) {
            int whole = Math.max(Types.precision(a) - Types.scale(a), Types.precision(b) - Types.scale(b));
            int scale = Math.min(Math.max(Types.scale(a), Types.scale(b)), 38 - whole);
            return new DataType(high.kind(), 0, whole + scale, scale, null);
        }
        if (family != Family.of(low)) {
            return high;
        }
        if ((family == Family.CHARACTER || family == Family.BINARY) && high.kind() != Kind.ROWVERSION) {
            boolean max = a.length() == DataType.MAX || b.length() == DataType.MAX;
            int length = max ? DataType.MAX : Math.min(Math.max(a.length(), b.length()), Types.longest(high));
            Kind kind = high.kind() == Kind.NCHAR && low.kind() == Kind.VARCHAR ? Kind.NVARCHAR : high.kind();
            return new DataType(kind, length, 0, 0, high.collation());
        }
        if (family == Family.TEMPORAL && !Types.isOldDateTime(high)) {
            return new DataType(high.kind(), 0, 0, Math.max(a.scale(), b.scale()), null);
        }
        return high;
    }

    public static void requireConvertible(DataType from, DataType to, boolean explicit) {
        Route route = route(from, to);
        if (route == Route.IMPLICIT || (route == Route.EXPLICIT && explicit)) {
            return;
        }
        String pair = "data type " + Types.name(from) + " to " + Types.name(to) + " is not allowed.";
        if (explicit) {
            throw new SqlError(529, "Explicit conversion from " + pair);
        }
        if (route == Route.EXPLICIT) {
            throw new SqlError(
                    257, "Implicit conversion from " + pair + " Use the CONVERT function to run this query.");
        }
        throw new SqlError(206, "Operand type clash: " + Types.name(from) + " is incompatible with " + Types.name(to));
    }

    private static Route route(DataType from, DataType to) {
        Family source = Family.of(from);
        Family target = Family.of(to);
        if (from.kind() == to.kind()) {
            return Route.IMPLICIT;
        }
        if (target == Family.VARIANT) {
            return implicitIf(from.length() != DataType.MAX
                    && from.kind() != Kind.ROWVERSION
                    && source != Family.CLR
                    && source != Family.DOCUMENT);
        }
        if (Types.isLegacyLob(from)) {
            return implicitIf(source == target || (source == Family.CHARACTER && to.kind() == Kind.XML));
        }
        if (Types.isLegacyLob(to)) {
            return implicitIf(source == target || (source == Family.CHARACTER && !Types.isUnicode(from)));
        }
        return switch (source) {
            case CHARACTER -> target == Family.BINARY ? Route.EXPLICIT : Route.IMPLICIT;
            case BINARY ->
                implicitIf(target != Family.APPROXIMATE && target != Family.TEMPORAL && target != Family.DOCUMENT);
            case INTEGER, EXACT, APPROXIMATE ->
                implicitIf(target.isNumber()
                        || target == Family.CHARACTER
                        || target == Family.BINARY
                        || Types.isOldDateTime(to));
            case GUID -> implicitIf(target == Family.CHARACTER || target == Family.BINARY);
            case TEMPORAL -> fromTemporal(from, to);
            case VARIANT -> target == Family.CLR || target == Family.DOCUMENT ? Route.NONE : Route.EXPLICIT;
            case DOCUMENT, CLR -> {
                if (from.kind() == Kind.VECTOR) {
                    yield implicitIf(target == Family.CHARACTER);
                }
                yield target == Family.CHARACTER || (target == Family.BINARY && source == Family.CLR)
                        ? Route.EXPLICIT
                        : Route.NONE;
            }
        };
    }

    private static Route fromTemporal(DataType from, DataType to) {
        if (Family.of(to).isNumber()) {
            return Types.isOldDateTime(from) ? Route.EXPLICIT : Route.NONE;
        }
        boolean dateAndTime = EnumSet.of(from.kind(), to.kind()).equals(EnumSet.of(Kind.DATE, Kind.TIME));
        return implicitIf(Family.CHARACTER.includes(to) || (Family.TEMPORAL.includes(to) && !dateAndTime));
    }

    private static Route implicitIf(boolean allowed) {
        return allowed ? Route.IMPLICIT : Route.NONE;
    }

    public static boolean isComparable(DataType type) {
        return !Types.isLegacyLob(type)
                && !Family.DOCUMENT.includes(type)
                && type.kind() != Kind.GEOMETRY
                && type.kind() != Kind.GEOGRAPHY;
    }

    public static void requireComparable(DataType type) {
        if (!isComparable(type)) {
            int number = switch (type.kind()) {
                case XML -> 305;
                case JSON -> 13636;
                case VECTOR -> 42213;
                case GEOMETRY, GEOGRAPHY -> 249;
                default -> 306;
            };
            throw new SqlError(number, "The " + Types.name(type) + " data type cannot be compared or sorted.");
        }
    }
}
