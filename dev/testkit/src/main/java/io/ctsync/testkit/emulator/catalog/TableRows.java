package io.ctsync.testkit.emulator.catalog;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.sql.Ddl;
import io.ctsync.testkit.emulator.store.DuplicateKey;
import io.ctsync.testkit.emulator.store.Encoding;
import io.ctsync.testkit.emulator.store.Store;
import io.ctsync.testkit.emulator.store.StoreSession;
import io.ctsync.testkit.emulator.types.Family;
import io.ctsync.testkit.emulator.types.Types;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table's rows in H2. A row read from here has H2's row id after its columns. An H2 table is never altered: DDL makes
 * a new one and copies the rows inside the transaction, which is what lets it roll back.
 */
public final class TableRows {
    public static final String ROW_ID = "_ROWID_";

    private final StoreSession store;
    private final Table table;
    private final List<DataType> readTypes;
    private final List<DataType> writeTypes;
    private final String select;
    private final String insert;

    public TableRows(StoreSession store, Table table) {
        this.store = store;
        this.table = table;
        List<String> names =
                table.columns().stream().map(column -> name(column.id())).toList();
        List<String> markers =
                filteredUniqueIndexes(table).stream().map(TableRows::marker).toList();
        List<DataType> types = table.columns().stream().map(Column::type).toList();
        readTypes = concat(types, List.of(Types.BIGINT));
        writeTypes = concat(types, Collections.nCopies(markers.size(), Types.GUID));
        select = "SELECT " + String.join(",", names) + "," + ROW_ID + " FROM " + table.storage();
        insert = "INSERT INTO " + table.storage() + "(" + String.join(",", concat(names, markers)) + ") VALUES("
                + String.join(",", Collections.nCopies(writeTypes.size(), "?")) + ")";
    }

    public static String name(int columnId) {
        return "C" + columnId;
    }

    /** H2 has no filtered indexes, so such a key gets one more column, which is random in rows outside the filter. */
    private static String marker(Constraint.Index index) {
        return "M" + index.id();
    }

    public static List<Constraint.Index> filteredUniqueIndexes(Table table) {
        return table.enabledIndexes().stream()
                .filter(index -> index.isUnique() && index.filter() != null)
                .toList();
    }

    /** Gives the table new, empty storage. */
    public static void create(Store store, Table table) {
        String storage = store.newTableName();
        table.setStorage(storage);
        List<String> columns = concat(
                table.columns().stream()
                        .map(column -> name(column.id()) + " " + Encoding.sqlType(column.type()))
                        .toList(),
                filteredUniqueIndexes(table).stream()
                        .map(index -> marker(index) + " UUID")
                        .toList());
        List<Integer> key = table.keyColumns();
        // H2 stores rows by such a key directly, which saves an index. But while a row's id stays, an index keeps its
        // old entry for an equal value, and so the old spelling of a string.
        boolean keyIsRowId = key.size() == 1
                && Stream.concat(
                                table.enabledIndexes().stream().map(Constraint.Index::columns),
                                table.constraints(Constraint.ForeignKey.class).stream()
                                        .map(Constraint.ForeignKey::columns))
                        .flatMap(List::stream)
                        .allMatch(id -> Family.INTEGER.includes(table.column(id).type()));
        store.define("CREATE TABLE " + storage + "(" + String.join(",", columns)
                + (keyIsRowId ? ",PRIMARY KEY(" + name(key.get(0)) + "))" : ")"));
        for (Constraint.Index index : table.enabledIndexes()) {
            if (!(index.isPrimaryKey() && keyIsRowId)) {
                String parts = index.columns().stream()
                        .map(id -> name(id) + (index.descending().contains(id) ? " DESC" : ""))
                        .collect(Collectors.joining(","));
                store.define("CREATE " + (index.isUnique() ? "UNIQUE NULLS NOT DISTINCT" : "") + " INDEX "
                        + indexName(table, index) + " ON " + storage + "(" + parts
                        + (index.isUnique() && index.filter() != null ? "," + marker(index) : "") + ")");
            }
        }
        for (Constraint.ForeignKey reference : table.constraints(Constraint.ForeignKey.class)) {
            store.define("CREATE INDEX ON " + storage + "("
                    + reference.columns().stream().map(TableRows::name).collect(Collectors.joining(",")) + ")");
        }
    }

    public static void drop(Store store, Table table) {
        store.define("DROP TABLE IF EXISTS " + table.storage());
    }

    private static String indexName(Table table, Constraint.Index index) {
        return table.storage() + "_" + index.id() + "_KEY";
    }

    public List<DataType> readTypes() {
        return readTypes;
    }

    public List<Object[]> scan() {
        return store.query(select, readTypes);
    }

    public long count() {
        return (Long) store.query("SELECT COUNT(*) FROM " + table.storage(), List.of(Types.BIGINT))
                .get(0)[0];
    }

    public List<Object[]> find(List<Integer> columnIds, Object[] values) {
        String condition = columnIds.stream().map(id -> name(id) + "=?").collect(Collectors.joining(" AND "));
        return store.query(select + " WHERE " + condition, readTypes, table.types(columnIds), values);
    }

    /** Takes, for each of {@link #filteredUniqueIndexes}, whether the row is inside its filter. */
    public void insert(Object[] row, List<Boolean> insideFilters) {
        Object[] values = Arrays.copyOf(row, writeTypes.size());
        for (int i = 0; i < insideFilters.size(); i++) {
            values[table.columns().size() + i] = insideFilters.get(i) ? null : UUID.randomUUID();
        }
        try {
            store.update(insert, writeTypes, values);
        } catch (DuplicateKey e) {
            throw duplicate(
                    row,
                    table.indexes().stream()
                            .filter(index -> String.valueOf(e.getMessage()).contains(indexName(table, index)))
                            .findAny()
                            .orElseGet(() -> Objects.requireNonNull(table.primaryKey())));
        }
    }

    public void delete(Object[] row) {
        Object[] rowId = {row[table.columns().size()]};
        if (store.update("DELETE FROM " + table.storage() + " WHERE " + ROW_ID + "=?", List.of(Types.BIGINT), rowId)
                == 0) {
            throw StoreSession.updateConflict();
        }
    }

    private SqlError duplicate(Object[] row, Constraint.Index index) {
        String object = "object '" + table.schema() + "." + table.name() + "'";
        String key = Arrays.deepToString(table.project(row, index.columns()));
        String value = ". The duplicate key value is (" + key.substring(1, key.length() - 1) + ").";
        if (index.role() == Ddl.IndexRole.UNIQUE_INDEX) {
            return new SqlError(
                    2601,
                    14,
                    "Cannot insert duplicate key row in " + object + " with unique index '" + index.name() + "'"
                            + value);
        }
        return new SqlError(
                2627,
                14,
                "Violation of " + (index.isPrimaryKey() ? "PRIMARY" : "UNIQUE") + " KEY constraint '" + index.name()
                        + "'. Cannot insert duplicate key in " + object + value);
    }

    private static <T> List<T> concat(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
