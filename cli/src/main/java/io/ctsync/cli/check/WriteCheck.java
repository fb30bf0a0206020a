package io.ctsync.cli.check;

import io.ctsync.common.model.TableName;
import io.ctsync.sink.dialect.Grants;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Whether the sink's login may write to, and alter, a table that exists at the destination. */
record WriteCheck(Grants grants, TableName table) {
    List<Finding> run(boolean altersNow, boolean evolves) throws SQLException {
        List<Finding> findings = new ArrayList<>();
        String user = "The user " + grants.user();
        String handover = grants.ownerToReplace(table)
                .map(owner -> " Only its owner can alter it, so the script takes it from " + owner
                        + ", and grants ALL on it back.")
                .orElse("");
        List<String> needed = grants.toWrite(table, altersNow);
        if (!needed.isEmpty()) {
            findings.add(Finding.problem(table, user + " can't write to it." + (altersNow ? handover : ""), needed));
        }
        List<String> toAlter = evolves && !altersNow ? grants.toWrite(table, true) : needed;
        if (!toAlter.equals(needed)) {
            findings.add(Finding.warning(
                    table,
                    user + " can't alter it, so auto.evolve will stop the sink when the source's columns change."
                            + handover,
                    toAlter));
        }
        return findings;
    }
}
