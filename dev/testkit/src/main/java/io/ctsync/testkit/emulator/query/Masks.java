package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.Variant;
import io.ctsync.testkit.emulator.catalog.Column;
import io.ctsync.testkit.emulator.catalog.Table;
import io.ctsync.testkit.emulator.sql.Ddl;
import io.ctsync.testkit.emulator.types.Collation;
import io.ctsync.testkit.emulator.types.Conversions;
import io.ctsync.testkit.emulator.types.Family;
import io.ctsync.testkit.emulator.types.Types;
import io.ctsync.testkit.emulator.types.Unsupported;
import java.time.LocalDateTime;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Dynamic data masking with default(). Only results are masked: conditions and sorting use the stored values. */
final class Masks {
    private Masks() {}

    /** Whether the session reads the column masked, as it does a computed column over a masked one. */
    static boolean hides(Context context, Table table, Column column) {
        Ddl.Formula formula = column.formula();
        Stream<Column> read = formula == null
                ? Stream.of(column)
                : formula.names().stream().flatMap(name -> Stream.ofNullable(table.findColumn(name)));
        return read.anyMatch(
                source -> source.has(Ddl.Trait.MASKED) && !context.rights(table).has("UNMASK", table, source));
    }

    static void apply(List<Plan.Output> outputs, List<Object[]> rows) {
        for (int i = 0; i < outputs.size(); i++) {
            if (outputs.get(i).masked()) {
                for (Object[] row : rows) {
                    if (row[i] != null) {
                        row[i] = mask(row[i], outputs.get(i).value().type());
                    }
                }
            }
        }
    }

    private static Object mask(Object value, DataType type) {
        if (value instanceof Variant variant) {
            DataType base = Family.CHARACTER.includes(variant.type())
                    ? Types.text(variant.type().kind(), 4, Collation.of(variant.type()))
                    : variant.type();
            return new Variant(base, mask(variant.value(), base));
        }
        if (type.kind() == Kind.XML) {
            return "<masked />";
        }
        return switch (Family.of(type)) {
            case INTEGER, EXACT, APPROXIMATE -> Conversions.convert(0L, Types.INT, type);
            case TEMPORAL -> Conversions.convert(LocalDateTime.of(1900, 1, 1, 0, 0), Types.DATETIME, type);
            case CHARACTER -> "x".repeat(type.length() > 0 ? Math.min(4, type.length()) : 4);
            case BINARY -> type.kind() == Kind.ROWVERSION ? new byte[8] : new byte[] {'0'};
            case GUID -> new UUID(0, 0);
            default -> throw Unsupported.feature("masking " + Types.name(type));
        };
    }
}
