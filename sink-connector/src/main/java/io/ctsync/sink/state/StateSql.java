package io.ctsync.sink.state;

import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.SqlType;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.dialect.Ddl;
import java.util.List;

/** Every statement about the sink's own tables. Both databases take the same ones. */
final class StateSql {
    static final String FORMAT = "ctsync_format";
    static final String OFFSETS = "ctsync_offsets";
    static final String TABLES = "ctsync_tables";

    private final String format;
    private final String offsets;
    private final String tables;
    private final String publications;
    private final String log;
    private final String copies;
    private final Ddl ddl;

    StateSql(Ddl ddl, String schema) {
        this.ddl = ddl;
        this.format = ddl.quote(new TableName(schema, FORMAT));
        this.offsets = ddl.quote(new TableName(schema, OFFSETS));
        this.publications = ddl.quote(new TableName(schema, "ctsync_publications"));
        this.copies = ddl.quote(new TableName(schema, "ctsync_copies"));
        this.log = ddl.quote(new TableName(schema, "ctsync_log"));
        this.tables = ddl.quote(new TableName(schema, TABLES));
    }

    /** Rows are keyed by digests, since names can be too long for an index, or differ only in letter case. */
    List<String> create(int version) {
        String id = ddl.textType(32) + " NOT NULL";
        String text = ddl.textType(SqlType.MAX) + " NOT NULL";
        return List.of(
                "CREATE TABLE " + format + " (version int NOT NULL PRIMARY KEY)",
                "INSERT INTO " + format + " (version) VALUES (" + version + ")",
                "CREATE TABLE " + offsets + " (id " + id + " PRIMARY KEY, sink " + text + ", topic " + text
                        + ", kafka_partition int NOT NULL, next_offset bigint NOT NULL, stamps " + text + ")",
                "CREATE TABLE " + tables + " (destination_id " + id + ", source_id " + id + ", destination_table "
                        + text + ", source_table " + text + ", revision bigint NOT NULL, links " + text
                        + ", PRIMARY KEY (destination_id, source_id))",
                "CREATE TABLE " + publications + " (id " + id + " PRIMARY KEY, sink " + text + ", topic " + text
                        + ", state " + text + ")",
                "CREATE TABLE " + copies + " (destination_id " + id + ", source_id " + id + ", sweeper_id " + id
                        + ", state " + text + ", PRIMARY KEY (destination_id, source_id))",
                "CREATE TABLE " + log + " (logged_at " + ddl.instantType() + " NOT NULL, sink " + text + ", table_name "
                        + text
                        + ", from_version bigint NOT NULL, to_version bigint NOT NULL, rows_inserted bigint NOT NULL, rows_updated bigint NOT NULL, rows_deleted bigint NOT NULL, lag_ms bigint NOT NULL, status "
                        + ddl.textType(16) + " NOT NULL, detail " + text + ")",
                "CREATE INDEX ctsync_log_time ON " + log + " (logged_at)",
                "CREATE INDEX ctsync_log_version ON " + log + " (to_version)");
    }

    String readFormat() {
        return "SELECT version FROM " + format;
    }

    /** The row's lock lets one task at a time change tables. */
    String lock() {
        return "UPDATE " + format + " SET version = version";
    }

    String readOffsets(int count) {
        return "SELECT id, next_offset, stamps FROM " + offsets + " WHERE id IN (" + SqlSession.markers(count) + ")";
    }

    String readPartitions() {
        return "SELECT topic, kafka_partition FROM " + offsets + " WHERE sink = ?";
    }

    String insertOffset() {
        return "INSERT INTO " + offsets
                + " (next_offset, stamps, id, sink, topic, kafka_partition) VALUES (?, ?, ?, ?, ?, ?)";
    }

    String compareAndSetOffset() {
        return "UPDATE " + offsets + " SET next_offset = ?, stamps = ? WHERE id = ? AND next_offset = ?";
    }

    String deleteOffset() {
        return "DELETE FROM " + offsets + " WHERE id = ?";
    }

    String readLinks() {
        return "SELECT revision, links FROM " + tables + " WHERE destination_id = ?";
    }

    String readRevisions(int count) {
        return "SELECT destination_id, MAX(revision) FROM " + tables + " WHERE destination_id IN ("
                + SqlSession.markers(count) + ") GROUP BY destination_id";
    }

    String readPublication() {
        return "SELECT state FROM " + publications + " WHERE id = ?";
    }

    String deletePublication() {
        return "DELETE FROM " + publications + " WHERE id = ?";
    }

    String insertPublication() {
        return "INSERT INTO " + publications + " (id, sink, topic, state) VALUES (?, ?, ?, ?)";
    }

    String shareCopies(int count) {
        return "SELECT state FROM " + copies + ddl.shareHint() + " WHERE destination_id IN ("
                + SqlSession.markers(count) + ")";
    }

    String readCopies() {
        return "SELECT state FROM " + copies;
    }

    String lockCopies() {
        return "UPDATE " + copies + " SET sweeper_id = sweeper_id WHERE destination_id = ?";
    }

    String readSweeps() {
        return "SELECT state FROM " + copies + ddl.noWaitHint() + " WHERE sweeper_id = ?";
    }

    String updateCopy() {
        return "UPDATE " + copies + " SET sweeper_id = ?, state = ? WHERE destination_id = ? AND source_id = ?";
    }

    String insertCopy() {
        return "INSERT INTO " + copies + " (sweeper_id, state, destination_id, source_id) VALUES (?, ?, ?, ?)";
    }

    String deleteCopy() {
        return "DELETE FROM " + copies + " WHERE destination_id = ? AND source_id = ?";
    }

    String insertLog() {
        return "INSERT INTO " + log
                + " (logged_at, sink, table_name, from_version, to_version, rows_inserted, rows_updated, rows_deleted, lag_ms, status, detail) VALUES ("
                + ddl.now() + ", " + SqlSession.markers(10) + ")";
    }

    String deleteResult() {
        return "DELETE FROM " + log + " WHERE to_version = ? AND status = ? AND sink = ? AND table_name = ?";
    }

    /** The latest batch that ends at a version or before it. */
    String lastBatch() {
        String batches =
                " FROM " + log + " WHERE to_version <= ? AND sink = ? AND status IN ('APPLIED', 'COPYING', 'CALLED')";
        return "SELECT logged_at, lag_ms" + batches + " AND logged_at = (SELECT MAX(logged_at)" + batches + ")";
    }

    String pruneLog() {
        return "DELETE FROM " + log + " WHERE logged_at < " + ddl.nowPlusSeconds() + " AND sink = ?";
    }

    String deleteLinks() {
        return "DELETE FROM " + tables + " WHERE destination_id = ?";
    }

    String insertLinks() {
        return "INSERT INTO " + tables
                + " (destination_id, source_id, destination_table, source_table, revision, links) VALUES (?, ?, ?, ?, ?, ?)";
    }
}
