package io.ctsync.testkit.emulator.store;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.types.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.h2.command.query.AllColumnsForPlan;
import org.h2.engine.SessionLocal;
import org.h2.index.Cursor;
import org.h2.index.Index;
import org.h2.index.IndexCondition;
import org.h2.index.VirtualTableIndex;
import org.h2.result.Row;
import org.h2.result.SearchRow;
import org.h2.result.SortOrder;
import org.h2.table.Column;
import org.h2.table.IndexColumn;
import org.h2.table.TableFilter;
import org.h2.table.VirtualTable;
import org.h2.value.TypeInfo;
import org.h2.value.Value;
import org.jspecify.annotations.Nullable;

/**
 * Rows computed in Java, shown to H2 as a table for one statement. H2 only has nested loops, so this indexes itself on
 * whichever columns a join looks up, and stands in for SQL Server's hash join.
 */
final class RowSet extends VirtualTable {
    private final List<Row> rows = new ArrayList<>();
    private final Map<List<Integer>, Map<Value[], List<Row>>> lookups = new HashMap<>();

    RowSet(SessionLocal session, String name, List<DataType> types, List<Object[]> values) {
        super(session.getDatabase().getMainSchema(), 0, name);
        Column[] definitions = new Column[types.size()];
        Arrays.setAll(definitions, i -> new Column("C" + i, typeInfo(types.get(i))));
        setColumns(definitions);
        for (Object[] row : values) {
            Value[] encoded = new Value[types.size()];
            Arrays.setAll(encoded, i -> Encoding.encode(row[i], types.get(i)));
            rows.add(Row.get(encoded, 1));
        }
    }

    /** Returns the new column's name. */
    String addColumn(DataType type, List<@Nullable Object> values) {
        int position = columns.length;
        Column[] wider = Arrays.copyOf(columns, position + 1);
        wider[position] = new Column("C" + position, typeInfo(type));
        setColumns(wider);
        for (int i = 0; i < rows.size(); i++) {
            Value[] row = Arrays.copyOf(rows.get(i).getValueList(), position + 1);
            row[position] = Encoding.encode(values.get(i), type);
            rows.set(i, Row.get(row, 1));
        }
        return wider[position].getName();
    }

    private static TypeInfo typeInfo(DataType type) {
        return switch (Encoding.sqlType(type)) {
            case "BIGINT" -> TypeInfo.TYPE_BIGINT;
            case "DOUBLE PRECISION" -> TypeInfo.TYPE_DOUBLE;
            case "UUID" -> TypeInfo.TYPE_UUID;
            case "VARCHAR" -> TypeInfo.TYPE_VARCHAR;
            default -> TypeInfo.getTypeInfo(Value.NUMERIC, 80, Types.scale(type), null);
        };
    }

    /** A superset of the rows between the bounds; H2 tests every condition again. */
    private List<Row> matching(SessionLocal session, @Nullable SearchRow first, @Nullable SearchRow last) {
        if (first == null || last == null) {
            return rows;
        }
        List<Integer> fixed = new ArrayList<>();
        for (int i = 0; i < columns.length; i++) {
            if (first.getValue(i) != null && first.getValue(i).equals(last.getValue(i))) {
                fixed.add(i);
            }
        }
        Map<Value[], List<Row>> lookup = lookups.computeIfAbsent(fixed, unused -> {
            Map<Value[], List<Row>> byKey = new TreeMap<>((a, b) -> Arrays.compare(a, b, session));
            rows.forEach(row -> byKey.computeIfAbsent(key(row, fixed), key -> new ArrayList<>(1))
                    .add(row));
            return byKey;
        });
        return lookup.getOrDefault(key(first, fixed), List.of());
    }

    private static Value[] key(SearchRow row, List<Integer> positions) {
        Value[] key = new Value[positions.size()];
        Arrays.setAll(key, i -> row.getValue(positions.get(i)));
        return key;
    }

    @Override
    public Index getScanIndex(SessionLocal session) {
        return new VirtualTableIndex(this, getName(), IndexColumn.wrap(columns)) {
            @Override
            public Cursor find(
                    SessionLocal reader, @Nullable SearchRow first, @Nullable SearchRow last, boolean reverse) {
                return new ListCursor(matching(reader, first, last));
            }

            /** On the scale of H2's own costs for a lookup and a scan. */
            @Override
            public double getCost(
                    SessionLocal reader,
                    int @Nullable [] masks,
                    TableFilter[] filters,
                    int filter,
                    SortOrder order,
                    AllColumnsForPlan used,
                    boolean select) {
                boolean lookup =
                        masks != null && IntStream.of(masks).anyMatch(mask -> (mask & IndexCondition.EQUALITY) != 0);
                return lookup ? 100 : 10.0 * (rows.size() + 100);
            }
        };
    }

    @Override
    public void removeChildrenAndResources(SessionLocal session) {
        rows.clear();
    }

    @Override
    public long getMaxDataModificationId() {
        return 0;
    }

    @Override
    public boolean isDeterministic() {
        return true;
    }

    @Override
    public boolean canGetRowCount(SessionLocal session) {
        return true;
    }

    @Override
    public long getRowCount(SessionLocal session) {
        return rows.size();
    }

    @Override
    public long getRowCountApproximation(SessionLocal session) {
        return rows.size();
    }

    private static final class ListCursor implements Cursor {
        private final List<Row> rows;
        private int position = -1;

        ListCursor(List<Row> rows) {
            this.rows = rows;
        }

        @Override
        public Row get() {
            return rows.get(position);
        }

        @Override
        public SearchRow getSearchRow() {
            return get();
        }

        @Override
        public boolean next() {
            return ++position < rows.size();
        }

        @Override
        public boolean previous() {
            return --position >= 0;
        }
    }
}
