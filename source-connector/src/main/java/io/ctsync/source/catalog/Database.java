package io.ctsync.source.catalog;

import io.ctsync.common.check.Finding;
import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.source.sql.FixSql;
import java.util.ArrayList;
import java.util.List;

/** The source database's settings, as this login sees them. */
public record Database(String name, String user, boolean tracked, boolean allowsSnapshots, boolean readOnly) {
    /** Whether no statement could make it a source. */
    public boolean isUnusable() {
        return name.equals("master") || readOnly;
    }

    public List<Finding> findings(boolean needsSnapshots) {
        if (isUnusable()) {
            return List.of(
                    finding(
                            readOnly
                                    ? "The database " + name
                                            + " is read-only here, and Change Tracking works on the primary only. Point the URL at the primary, without applicationIntent=ReadOnly."
                                    : "The connection opens master, which can't be tracked. Add ;databaseName=<your database> to the URL."));
        }
        List<Finding> findings = new ArrayList<>();
        if (!tracked) {
            findings.add(finding("Change Tracking is off for the database " + name + ".", FixSql.enableTracking(name)));
        }
        if (needsSnapshots && !allowsSnapshots) {
            findings.add(
                    finding("Snapshot isolation is off for the database " + name + ".", FixSql.allowSnapshots(name)));
        }
        return findings;
    }

    private Finding finding(String message, String... fix) {
        return Finding.Code.DATABASE.at(name, message, fix).invalidating(Endpoint.URL);
    }
}
