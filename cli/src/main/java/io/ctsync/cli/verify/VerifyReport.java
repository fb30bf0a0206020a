package io.ctsync.cli.verify;

import io.ctsync.cli.input.Coverage;
import io.ctsync.cli.support.Exit;
import io.ctsync.cli.support.Report;
import io.ctsync.cli.support.Text;
import java.util.ArrayList;
import java.util.List;

/** @param repairing the tables that are being copied again */
record VerifyReport(List<TableResult> tables, List<Coverage.Omission> notReplicated, List<String> repairing)
        implements Report {
    @Override
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        tables.forEach(table -> lines.addAll(table.lines()));
        lines.add("");
        notReplicated.forEach(table -> lines.add(table.line()));
        lines.add(count(TableResult.Verdict.EQUAL) + " of " + Text.count(tables.size(), "table") + " equal.");
        if (!repairing.isEmpty()) {
            lines.add("Copying again: " + String.join(", ", repairing)
                    + ". Verify again once ctsync status shows the copy done.");
        } else if (tables.stream().anyMatch(TableResult::needsCopy)) {
            lines.add("To copy the differing tables again, add --repair.");
        }
        return lines;
    }

    @Override
    public Exit exit() {
        if (count(TableResult.Verdict.DIFFERENT) > 0) {
            return Exit.FOUND;
        }
        return count(TableResult.Verdict.UNDECIDED) > 0 ? Exit.NO_ANSWER : Exit.OK;
    }

    private long count(TableResult.Verdict verdict) {
        return tables.stream().filter(table -> table.verdict() == verdict).count();
    }
}
