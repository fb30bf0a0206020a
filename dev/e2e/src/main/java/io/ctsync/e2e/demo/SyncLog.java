package io.ctsync.e2e.demo;

import io.ctsync.testkit.TestDatabase;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** Reads the log that the sink keeps in a destination, with SQL that both kinds take. */
public record SyncLog(TestDatabase database) {
    static final String TABLE = "ctsync.ctsync_log";

    private static final String COLUMNS = "logged_at, table_name, from_version, to_version, rows_inserted,"
            + " rows_updated, rows_deleted, lag_ms, status, detail";
    private static final List<String> HEADINGS =
            List.of("time", "table", "from", "to", "inserted", "updated", "deleted", "lag ms", "status", "detail");

    /** How many tables have a verdict, good or bad, on that version or a later one. */
    public int tablesVerifiedSince(long version) {
        return tablesSince(version, "'OK', 'MISMATCH'");
    }

    /** How many tables have had rows of that version or a later one. */
    public int tablesWrittenSince(long version) {
        return tablesSince(version, "'APPLIED', 'COPYING'");
    }

    private int tablesSince(long version, String statuses) {
        return database.query(
                        "SELECT DISTINCT table_name FROM " + TABLE + " WHERE status IN (" + statuses
                                + ") AND to_version >= ?",
                        version)
                .size();
    }

    public List<String> mismatches() {
        return database
                .query("SELECT table_name, to_version, detail FROM " + TABLE
                        + " WHERE status = 'MISMATCH' ORDER BY logged_at")
                .stream()
                .map(row -> row.get(0) + " at version " + row.get(1) + ": " + row.get(2))
                .toList();
    }

    /** A heading and the newest rows, oldest first, in aligned columns. */
    List<String> tail(int count) {
        List<List<String>> rows = new ArrayList<>();
        database.query("SELECT " + COLUMNS + " FROM " + TABLE + " ORDER BY logged_at DESC, table_name DESC"
                        + " OFFSET 0 ROWS FETCH NEXT " + count + " ROWS ONLY")
                .forEach(row -> rows.add(
                        row.stream().map(value -> Objects.toString(value, "")).toList()));
        rows.add(HEADINGS);
        Collections.reverse(rows);
        return aligned(rows);
    }

    private static List<String> aligned(List<List<String>> rows) {
        int[] widths = new int[HEADINGS.size()];
        for (List<String> row : rows) {
            for (int i = 0; i < widths.length; i++) {
                widths[i] = Math.max(widths[i], row.get(i).length());
            }
        }
        List<String> lines = new ArrayList<>();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < widths.length; i++) {
                line.append(row.get(i)).append(" ".repeat(widths[i] - row.get(i).length() + 2));
            }
            lines.add(line.toString().stripTrailing());
        }
        return lines;
    }
}
