package io.ctsync.e2e.release;

import static java.util.stream.Collectors.joining;

import io.ctsync.testkit.TestDatabase;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;

/** Writes a destination's tables, indexes, constraints and rows as a script that makes them again. */
final class DestinationDump {
    private static final String POSTGRES_TABLES = """
            SELECT c.oid::regclass::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind = 'r' AND n.nspname IN ('ctsync', 'dbo') ORDER BY 1""";
    private static final String POSTGRES_COLUMNS = """
            SELECT quote_ident(a.attname), format_type(a.atttypid, a.atttypmod)
                || CASE WHEN a.attcollation <> t.typcollation THEN ' COLLATE ' || a.attcollation::regcollation ELSE '' END
                || CASE WHEN a.attnotnull THEN ' NOT NULL' ELSE '' END
            FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
            WHERE a.attrelid = ?::regclass AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum""";
    private static final String POSTGRES_CONSTRAINTS = """
            SELECT format('ALTER TABLE %s ADD CONSTRAINT %I %s;', conrelid::regclass, conname, pg_get_constraintdef(oid))
            FROM pg_constraint WHERE conrelid = ?::regclass AND strpos(?, contype::text) > 0 ORDER BY oid""";
    private static final String POSTGRES_INDEXES = """
            SELECT pg_get_indexdef(i.indexrelid) || ';' FROM pg_index i WHERE i.indrelid = ?::regclass
            AND NOT EXISTS (SELECT 1 FROM pg_constraint k WHERE k.conindid = i.indexrelid AND k.contype IN ('p', 'u'))
            ORDER BY i.indexrelid""";

    private static final String TABLES = """
            SELECT s.name + '.' + t.name FROM sys.tables AS t JOIN sys.schemas AS s ON s.schema_id = t.schema_id
            ORDER BY s.name, t.name""";
    private static final String COLUMNS = """
            SELECT name, TYPE_NAME(user_type_id), max_length, precision, scale, collation_name, is_nullable
            FROM sys.columns WHERE object_id = OBJECT_ID(?) ORDER BY column_id""";
    private static final String INDEXES = """
            SELECT name, index_id, type_desc, is_primary_key, is_unique, filter_definition, is_disabled
            FROM sys.indexes WHERE object_id = OBJECT_ID(?) AND index_id > 0 ORDER BY index_id""";
    private static final String INDEX_COLUMNS = """
            SELECT c.name FROM sys.index_columns AS k
            JOIN sys.columns AS c ON c.object_id = k.object_id AND c.column_id = k.column_id
            WHERE k.object_id = OBJECT_ID(?) AND k.index_id = ? AND k.key_ordinal > 0 ORDER BY k.key_ordinal""";
    private static final String FOREIGN_KEYS = """
            SELECT f.name, f.object_id, s.name + '.' + p.name, f.is_disabled FROM sys.foreign_keys AS f
            JOIN sys.tables AS p ON p.object_id = f.referenced_object_id
            JOIN sys.schemas AS s ON s.schema_id = p.schema_id
            WHERE f.parent_object_id = OBJECT_ID(?) ORDER BY f.object_id""";
    private static final String FOREIGN_KEY_COLUMNS = """
            SELECT c.name, p.name FROM sys.foreign_key_columns AS k
            JOIN sys.columns AS c ON c.object_id = k.parent_object_id AND c.column_id = k.parent_column_id
            JOIN sys.columns AS p ON p.object_id = k.referenced_object_id AND p.column_id = k.referenced_column_id
            WHERE k.constraint_object_id = ? ORDER BY k.constraint_column_id""";

    private final TestDatabase database;
    private final List<String> lines = new ArrayList<>();

    private DestinationDump(TestDatabase database) {
        this.database = database;
    }

    static String of(TestDatabase database) {
        DestinationDump dump = new DestinationDump(database);
        if (database.jdbcUrl().isPostgres()) {
            dump.postgres();
        } else {
            dump.sqlServer();
        }
        return String.join("\n", dump.lines) + "\n";
    }

    private void postgres() {
        lines.add("CREATE SCHEMA ctsync;\nCREATE SCHEMA dbo;\n");
        List<String> tables = texts(POSTGRES_TABLES);
        for (String table : tables) {
            List<List<Object>> columns = database.query(POSTGRES_COLUMNS, table);
            lines.add("CREATE TABLE " + table + " ("
                    + columns.stream()
                            .map(column -> column.get(0) + " " + column.get(1))
                            .collect(joining(", ")) + ");");
            lines.addAll(texts(POSTGRES_CONSTRAINTS, table, "pu"));
            lines.addAll(texts(POSTGRES_INDEXES, table));
            String select =
                    columns.stream().map(column -> column.get(0) + "::text").collect(joining(", "));
            insert(table, select, "");
            lines.add("");
        }
        tables.forEach(table -> lines.addAll(texts(POSTGRES_CONSTRAINTS, table, "f")));
    }

    private void sqlServer() {
        lines.add("CREATE SCHEMA ctsync;\nGO");
        List<String> tables = texts(TABLES);
        for (String table : tables) {
            List<String> parts = new ArrayList<>();
            database.query(COLUMNS, table).forEach(column -> parts.add(column(column)));
            List<String> afterRows = new ArrayList<>();
            for (List<Object> index : database.query(INDEXES, table)) {
                String key = " (" + names(database.query(INDEX_COLUMNS, table, index.get(1)), 0) + ")";
                String target = "INDEX [" + index.get(0) + "] ON " + table;
                if (index.get(3).equals(true)) {
                    parts.add("PRIMARY KEY " + index.get(2) + key);
                } else {
                    afterRows.add("CREATE " + (index.get(4).equals(true) ? "UNIQUE " : "") + target + key
                            + (index.get(5) == null ? "" : " WHERE " + index.get(5)) + ";");
                }
                if (index.get(6).equals(true)) {
                    afterRows.add("ALTER " + target + " DISABLE;");
                }
            }
            lines.add("CREATE TABLE " + table + " (" + String.join(", ", parts) + ");");
            insert(table, "*", "N");
            lines.addAll(afterRows);
            lines.add("GO");
        }
        tables.forEach(this::foreignKeys);
        lines.add("GO");
    }

    private void foreignKeys(String table) {
        for (List<Object> key : database.query(FOREIGN_KEYS, table)) {
            List<List<Object>> columns = database.query(FOREIGN_KEY_COLUMNS, key.get(1));
            boolean disabled = key.get(3).equals(true);
            lines.add("ALTER TABLE " + table + (disabled ? " WITH NOCHECK" : "") + " ADD CONSTRAINT [" + key.get(0)
                    + "] FOREIGN KEY (" + names(columns, 0) + ") REFERENCES " + key.get(2) + " (" + names(columns, 1)
                    + ");");
            if (disabled) {
                lines.add("ALTER TABLE " + table + " NOCHECK CONSTRAINT [" + key.get(0) + "];");
            }
        }
    }

    private static String column(List<Object> column) {
        int bytes = ((Number) column.get(2)).intValue();
        String size = switch ((String) column.get(1)) {
            case "char", "varchar", "binary", "varbinary" -> bytes < 0 ? "(max)" : "(" + bytes + ")";
            case "nchar", "nvarchar" -> bytes < 0 ? "(max)" : "(" + bytes / 2 + ")";
            case "decimal", "numeric" -> "(" + column.get(3) + "," + column.get(4) + ")";
            case "time", "datetime2", "datetimeoffset" -> "(" + column.get(4) + ")";
            default -> "";
        };
        return "[" + column.get(0) + "] " + column.get(1) + size
                + (column.get(5) == null ? "" : " COLLATE " + column.get(5))
                + (column.get(6).equals(true) ? " NULL" : " NOT NULL");
    }

    private void insert(String table, String select, String textPrefix) {
        database.query("SELECT " + select + " FROM " + table).stream()
                .map(row ->
                        row.stream().map(value -> literal(value, textPrefix)).collect(joining(", ")))
                .sorted()
                .forEach(row -> lines.add("INSERT INTO " + table + " VALUES (" + row + ");"));
    }

    private static String literal(Object value, String textPrefix) {
        if (value == null) {
            return "NULL";
        } else if (value instanceof Number) {
            return value.toString();
        } else if (value instanceof Boolean flag) {
            return flag ? "1" : "0";
        } else if (value instanceof LocalDateTime time) {
            return "'" + DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time) + "'";
        }
        return textPrefix + "'" + ((String) value).replace("'", "''") + "'";
    }

    private static String names(List<List<Object>> rows, int column) {
        return rows.stream().map(row -> "[" + row.get(column) + "]").collect(joining(", "));
    }

    private List<String> texts(String query, Object... parameters) {
        return database.query(query, parameters).stream()
                .map(row -> (String) row.get(0))
                .toList();
    }
}
