package io.ctsync.cli.verify;

import io.ctsync.cli.db.Applied;
import io.ctsync.cli.db.DestinationDb;
import io.ctsync.cli.db.Replicated;
import io.ctsync.cli.db.SourceDb;
import io.ctsync.cli.support.Deadline;
import io.ctsync.cli.support.ProgressBar;
import io.ctsync.common.model.Column;
import io.ctsync.sink.inspect.TablePreview;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.schema.TablePlan;
import io.ctsync.sink.state.ColumnLineage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares one table, and scans it again until its differences can't be rows on their way. */
final class TableVerifier {
    private static final int MAX_SCANS = 4;
    private static final Duration MAX_WAIT = Duration.ofMinutes(5);
    private static final Duration POLL = Duration.ofMillis(200);

    /** @param settle how long a partition must stand still to count as caught up */
    record Settings(int maxKeys, Duration settle, ProgressBar bar) {}

    private final SourceDb source;
    private final DestinationDb destination;
    private final Replicated table;
    private final Flow flow;
    private final Settings settings;
    private final List<String> notes = new ArrayList<>();

    TableVerifier(SourceDb source, DestinationDb destination, Replicated table, Flow flow, Settings settings) {
        this.source = source;
        this.destination = destination;
        this.table = table;
        this.flow = flow;
        this.settings = settings;
    }

    TableResult run() throws IOException {
        Optional<String> concealed = source.concealedColumns(table);
        TableResult result = concealed.isPresent()
                ? TableResult.withoutKeys(table, TableResult.Verdict.UNDECIDED, concealed.get())
                : compareRows();
        return result.withLeftovers(destination.leftovers(table));
    }

    private TableResult compareRows() throws IOException {
        Applied applied = applied();
        // An empty table's copy has no record that could be applied.
        if (flow.copySent() && applied.version() == null && source.countRows(table) > 0) {
            return notBegun();
        }
        TablePlan plan = destination.ask(() ->
                new TablePreview(destination.dialect(), destination.config()).present(table.sent(), table.stamp()));
        Binding binding = plan.binding();
        if (!plan.exists()) {
            return TableResult.withoutKeys(
                    table, TableResult.Verdict.DIFFERENT, "The destination has no table " + binding.table() + ".");
        }
        if (destination.isCopying(table, binding.table())) {
            return TableResult.withoutKeys(table, TableResult.Verdict.UNDECIDED, "The sink is applying a copy of it.");
        }
        boolean countsExtra = binding.isMirror();
        if (!countsExtra) {
            notes.add("Extra rows don't count, since the sink is set to keep them or several sources feed the table.");
        }
        boolean lostColumn = noteColumns(plan);
        if (flow.end() != null) {
            notes.add(flow.end());
        }
        Scan scan = compare(
                applied,
                new Scan.Comparison(
                        source, destination, table, binding, countsExtra, flow.end() == null, settings.maxKeys()));
        if (scan == null) {
            return TableResult.withoutKeys(
                    table,
                    TableResult.Verdict.UNDECIDED,
                    "The sink is still catching up. Verify again once ctsync status shows no lag.");
        }
        Optional<String> hiddenRows = source.concealedRows(table, scan.rows);
        if (hiddenRows.isPresent()) {
            return TableResult.withoutKeys(table, TableResult.Verdict.UNDECIDED, hiddenRows.get());
        } else if (scan.differences() > 0 || lostColumn) {
            if (scan.differences() > 0 && flow.end() == null && table.hasForgotten(applied.version())) {
                notes.add(
                        "Change Tracking no longer reaches back to the applied version. If the sink is behind, and the table not just idle, these rows may be in flight.");
            }
            return TableResult.of(table, TableResult.Verdict.DIFFERENT, scan, notes);
        } else if (scan.inFlight > 0 && applied.version() == null) {
            return notBegun();
        }
        Optional<String> halted = scan.inFlight > 0 ? flow.haltedConnector() : Optional.empty();
        halted.ifPresent(name -> notes.add("The rows in flight may not arrive, since " + name + " isn't running."));
        boolean equal = halted.isEmpty() && plan.absent().isEmpty();
        return TableResult.of(table, equal ? TableResult.Verdict.EQUAL : TableResult.Verdict.UNDECIDED, scan, notes);
    }

    private TableResult notBegun() {
        return TableResult.withoutKeys(
                table,
                TableResult.Verdict.UNDECIDED,
                "No sink named " + destination.config().name() + " has applied any of it yet.");
    }

    /** Null if the differences were still going away at the end. */
    private @Nullable Scan compare(Applied atStart, Scan.Comparison comparison) throws IOException {
        long rows = settings.bar().isShown() ? source.countRows(table) : 0;
        Applied before = atStart;
        long version = table.retainedSince(before.version());

        Spill suspects = new Spill();
        try {
            for (int number = 1; number <= MAX_SCANS; number++) {
                Scan scan = new Scan(comparison);
                settings.bar().start(table.name() + (number > 1 ? ", again" : ""), 2 * rows);
                try (Spill facts = suspects) {
                    suspects = new Spill();
                    scan.run(facts, number > 1, version, suspects, settings.bar());
                }
                if (scan.differences() == 0 || (number > 1 && !scan.healing)) {
                    return scan;
                }
                Applied after = settled(version);
                if (after == null || after.equals(before)) {
                    return after == null ? null : scan;
                }
                before = after;
            }
            return null;
        } finally {
            suspects.close();
        }
    }

    /** Waits until no partition is working through that version or an older one. Null if that takes too long. */
    private @Nullable Applied settled(long version) {
        Applied last = applied();
        Deadline overall = new Deadline(MAX_WAIT);
        Deadline standstill = new Deadline(settings.settle());
        while (!last.atomic() && standstill.pause(POLL)) {
            Applied now = applied();
            if (now.isCatchingUp(last, version)) {
                standstill = new Deadline(settings.settle());
                if (overall.hasPassed()) {
                    return null;
                }
            }
            last = now;
        }
        return last;
    }

    private Applied applied() {
        return Applied.of(table, destination.applied());
    }

    /** Returns whether the destination has lost a column that the sink had been writing. */
    private boolean noteColumns(TablePlan plan) {
        List<Binding.Bound> bound = plan.binding().columns();
        Set<Integer> linked = plan.feeds().sources().stream()
                .filter(links -> links.origin().equals(table.sent().origin())
                        && links.tableCreated() == table.stamp().tableCreated())
                .flatMap(links -> links.links().stream())
                .map(ColumnLineage.Link::id)
                .collect(Collectors.toSet());
        boolean lost = false;
        for (Column column : table.sent().columns()) {
            if (plan.absent().contains(column)) {
                lost |= linked.contains(column.id());
                notes.add("The destination has no column for " + column.name()
                        + (linked.contains(column.id())
                                ? " any more."
                                : flow.mayKeepOutMore()
                                        ? ". An exclusion matches nothing, so this may be its column under a new name. Write that name in the config, or give --connect."
                                        : " yet. With auto.evolve off, ctsync check has the statement."));
            } else if (bound.stream().noneMatch(pair -> pair.source().equals(column) && !pair.isRewritten())) {
                notes.add("Not compared, since the destination generates, pads or reformats it: " + column.name());
            }
        }
        return lost;
    }
}
