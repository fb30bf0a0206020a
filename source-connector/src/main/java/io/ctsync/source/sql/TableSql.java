package io.ctsync.source.sql;

import static java.util.stream.Collectors.joining;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.TableName;
import io.ctsync.common.sqlserver.Carrier;
import io.ctsync.common.sqlserver.Tsql;
import io.ctsync.common.sqlserver.ValueSql;
import io.ctsync.source.config.RowFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Every statement that the source sends about one table's rows. Only the server ever compares keys. */
public final class TableSql {
    /** For the queries that ask about many tables at once. */
    public static final int TABLES_PER_QUERY = 100;

    /** What a query for changes says of each key's row. */
    public static final int ABSENT = 0;

    public static final int PRESENT = 1;
    private static final int FILTERED_OUT = 2;

    /** The commits are grouped, so that one that is both in memory and on disk can't double a row. */
    private static final String COMMIT_TIMES =
            "\nLEFT JOIN (SELECT commit_ts, MAX(commit_time) AS commit_time FROM sys.dm_tran_commit_table WHERE commit_ts > ? GROUP BY commit_ts) AS m ON m.commit_ts = c.SYS_CHANGE_VERSION";

    /** Past this many versions a query is compiled anew, since the plan cached for a few rows may never finish. */
    private static final long BACKLOG_VERSIONS = 1000;

    private final String table;
    private final List<Column> columns;
    private final List<Column> key;
    private final Set<Integer> descendingIds;
    private final @Nullable RowFilter filter;

    public TableSql(TableName table, List<Column> columns, Set<Integer> descendingIds, @Nullable RowFilter filter) {
        this.table = Tsql.quote(table);
        this.columns = columns;
        this.key = Column.keyOf(columns);
        this.descendingIds = descendingIds;
        this.filter = filter;
    }

    /** A snapshot begins at the first read of a user table, not at BEGIN TRANSACTION. */
    public static String startSnapshot(TableName table, Column column) {
        return "SELECT TOP (1) " + Tsql.quote(column.name()) + " FROM " + Tsql.quote(table);
    }

    /** Also counts what isn't committed, as the catalog's figure does. It names a column, since * takes SELECT on all. */
    public static String countUncommitted(TableName table, Column key) {
        return "SELECT COUNT_BIG(" + Tsql.quote(key.name()) + ") FROM " + Tsql.quote(table) + " WITH (NOLOCK)";
    }

    public static String probeTable(TableName table) {
        return "SELECT TOP (0) 1 FROM " + Tsql.quote(table);
    }

    public static String probeColumns(TableName table, List<Column> columns) {
        return "SELECT TOP (0) " + names(columns) + " FROM " + Tsql.quote(table);
    }

    public static String probeFilter(TableName table, RowFilter filter) {
        return probeTable(table) + " WHERE " + filter.sql();
    }

    public static String anyValue(TableName table, List<Column> columns) {
        return "SELECT TOP (1) 1 FROM " + Tsql.quote(table) + " WHERE "
                + columns.stream()
                        .map(column -> Tsql.quote(column.name()) + " IS NOT NULL")
                        .collect(joining(" OR "));
    }

    /** Gives the index of each table that changed after the version bound for it. */
    public static String changedTables(List<TableName> tables) {
        return tablesWithChanges(tables, "");
    }

    /** Like {@link #changedTables}, with a second parameter for each table: the one version that counts. */
    public static String tablesChangedAt(List<TableName> tables) {
        return tablesWithChanges(tables, " WHERE c.SYS_CHANGE_VERSION = ?");
    }

    private static String tablesWithChanges(List<TableName> tables, String condition) {
        return IntStream.range(0, tables.size())
                .mapToObj(i -> "SELECT " + i + " WHERE EXISTS (SELECT 1 FROM CHANGETABLE(CHANGES "
                        + Tsql.quote(tables.get(i)) + ", ?) AS c" + condition + ")")
                .collect(joining("\nUNION ALL "));
    }

    /**
     * The net changes in (since, upto], in the order in which a pass resumes. Selects the version, the operation, the
     * commit time, whether the row is there, the key as Change Tracking has it, and the row.
     *
     * @param afterKey the last key sent of version since + 1, or empty
     */
    public Query changes(long since, long upto, List<Object> afterKey, boolean commitTimes) {
        List<Object> parameters = new ArrayList<>(commitTimes ? List.of(since, since, upto) : List.of(since, upto));
        StringBuilder sql = new StringBuilder(changesFrom(commitTimes)).append("\nWHERE c.SYS_CHANGE_VERSION <= ?");
        if (!afterKey.isEmpty()) {
            sql.append(" AND (c.SYS_CHANGE_VERSION > ?");
            parameters.add(since + 1);
            for (int depth = 1; depth <= key.size(); depth++) {
                sql.append(" OR (")
                        .append(after("c.", afterKey, depth, Set.of(), parameters))
                        .append(")");
            }
            sql.append(")");
        }
        sql.append(changeOrder());
        if (upto - since > BACKLOG_VERSIONS) {
            sql.append("\nOPTION (RECOMPILE)");
        }
        return new Query(sql.toString(), parameters);
    }

    /** Like {@link #changes}, for the keys that have no row. */
    public Query deletes(long since) {
        return new Query(changesFrom(false) + "\nWHERE " + rowIsMissing() + changeOrder(), List.of(since));
    }

    /** Gives a row if some row that the table had at the version is still there, or has a change that accounts for it. */
    public Query survivors(long version) {
        String changes = "CHANGETABLE(CHANGES " + table + ", ?) AS c";
        return new Query(
                "SELECT 1 WHERE EXISTS (SELECT 1 FROM " + table + " AS t LEFT JOIN " + changes + " ON " + sameKey("t.")
                        + " WHERE c.SYS_CHANGE_VERSION IS NULL)\nOR EXISTS (SELECT 1 FROM " + changes
                        + " WHERE c.SYS_CHANGE_OPERATION <> N'I')",
                List.of(version, version));
    }

    /**
     * The next rows in the index's order among those that share the first depth - 1 columns of afterKey. One query per
     * depth is a plain seek, where a single OR over all depths may be run as a scan. Selects whether the row passes
     * the filter, and the row.
     *
     * @param withFilteredRows also returns the rows that don't pass
     */
    public Query chunk(int limit, List<Object> afterKey, int depth, boolean withFilteredRows) {
        List<Object> parameters = new ArrayList<>(List.of(limit));
        StringJoiner where = new StringJoiner(" AND ", "\nWHERE ", "").setEmptyValue("");
        if (!afterKey.isEmpty()) {
            where.add(after("", afterKey, depth, descendingIds, parameters));
        }
        String passes = "1";
        if (filter != null && withFilteredRows) {
            passes = "CASE WHEN " + filter.sql() + " THEN 1 ELSE 0 END";
        } else if (filter != null) {
            where.add(filter.sql());
        }
        String order = key.stream()
                .map(column -> Tsql.quote(column.name()) + (descendingIds.contains(column.id()) ? " DESC" : ""))
                .collect(joining(", "));
        return new Query(
                "SELECT TOP (?) " + passes + ", " + select("", columns) + "\nFROM " + table + where + "\nORDER BY "
                        + order,
                parameters);
    }

    /** Every row that passes the filter, in no order. */
    public String allRows() {
        return "SELECT " + select("", columns) + " FROM " + table + (filter == null ? "" : " WHERE " + filter.sql());
    }

    /** Counts a key column, since COUNT_BIG(*) takes SELECT on every column. */
    public String countRows() {
        return "SELECT COUNT_BIG(" + Tsql.quote(key.get(0).name()) + ") FROM " + table
                + (filter == null ? "" : " WHERE " + filter.sql());
    }

    /** Counts no further than the limit, and so costs the same for any table. It heeds no filter. */
    public String countRowsUpTo(int limit) {
        return "SELECT COUNT_BIG(*) FROM (SELECT TOP (" + limit + ") "
                + Tsql.quote(key.get(0).name()) + " FROM " + table + ") AS d";
    }

    /** How many keys changed after a version, and the oldest of their versions. */
    public String countChanges() {
        return "SELECT COUNT_BIG(*), MIN(c.SYS_CHANGE_VERSION) FROM CHANGETABLE(CHANGES " + table + ", ?) AS c";
    }

    private String changesFrom(boolean commitTimes) {
        // A row outside the filter is as good as deleted.
        String rows = filter == null
                ? table
                : "(SELECT " + names(columns) + " FROM " + table + " WHERE " + filter.sql() + ")";
        return "SELECT c.SYS_CHANGE_VERSION, c.SYS_CHANGE_OPERATION, "
                + (commitTimes ? "m.commit_time" : "CAST(NULL AS datetime)")
                + ", CASE WHEN " + rowIsMissing() + " THEN " + whyMissing() + " ELSE " + PRESENT + " END, "
                + select("c.", key) + ", "
                + select("t.", columns)
                + "\nFROM CHANGETABLE(CHANGES " + table + ", ?) AS c"
                + "\nLEFT JOIN " + rows + " AS t ON "
                + sameKey("t.")
                + (commitTimes ? COMMIT_TIMES : "");
    }

    private String whyMissing() {
        return filter == null
                ? Integer.toString(ABSENT)
                : "CASE WHEN EXISTS (SELECT 1 FROM " + table + " AS b WHERE " + sameKey("b.") + ") THEN " + FILTERED_OUT
                        + " ELSE " + ABSENT + " END";
    }

    private String sameKey(String alias) {
        return key.stream()
                .map(column -> Tsql.quote(column.name()))
                .map(name -> alias + name + " = c." + name)
                .collect(joining(" AND "));
    }

    private String changeOrder() {
        return "\nORDER BY c.SYS_CHANGE_VERSION, "
                + key.stream().map(column -> "c." + Tsql.quote(column.name())).collect(joining(", "));
    }

    private String rowIsMissing() {
        return "t." + Tsql.quote(key.get(0).name()) + " IS NULL";
    }

    private String after(
            String alias, List<Object> values, int depth, Set<Integer> descending, List<Object> parameters) {
        StringJoiner condition = new StringJoiner(" AND ");
        for (int i = 0; i < depth; i++) {
            Column column = key.get(i);
            String operator = i < depth - 1 ? " = " : descending.contains(column.id()) ? " < " : " > ";
            condition.add(
                    alias + Tsql.quote(column.name()) + operator + Carrier.parameter(column.type(), values.get(i)));
            parameters.add(Carrier.load(values.get(i)));
        }
        return condition.toString();
    }

    private static String select(String alias, List<Column> columns) {
        return columns.stream()
                .flatMap(column -> ValueSql.select(column.type(), alias + Tsql.quote(column.name())).stream())
                .collect(joining(", "));
    }

    static String names(List<Column> columns) {
        return columns.stream().map(column -> Tsql.quote(column.name())).collect(joining(", "));
    }
}
