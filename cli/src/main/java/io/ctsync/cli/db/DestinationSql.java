package io.ctsync.cli.db;

import io.ctsync.common.model.TableName;
import io.ctsync.sink.dialect.Ddl;

/** What the command line reads at the destination. Both databases take the same statements. */
public record DestinationSql(Ddl ddl, String stateSchema) {

    public String partitions() {
        return "SELECT topic, kafka_partition FROM " + ddl.quote(new TableName(stateSchema, "ctsync_offsets"))
                + " WHERE sink = ?";
    }

    public String copies() {
        return "SELECT state FROM " + ddl.quote(new TableName(stateSchema, "ctsync_copies"));
    }

    /** The latest batch that ends at a version or before it. */
    public String lastBatch() {
        String batches =
                " FROM " + log() + " WHERE to_version <= ? AND sink = ? AND status IN ('APPLIED', 'COPYING', 'CALLED')";
        return "SELECT logged_at, lag_ms" + batches + " AND logged_at = (SELECT MAX(logged_at)" + batches + ")";
    }

    private String log() {
        return ddl.quote(new TableName(stateSchema, "ctsync_log"));
    }
}
