package io.ctsync.sink.publication;

import static java.util.stream.Collectors.joining;

import io.ctsync.common.jdbc.SqlErrors;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.apply.Destination;
import io.ctsync.sink.apply.OffsetMove;
import io.ctsync.sink.apply.Refusal;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.dialect.Guard;
import io.ctsync.sink.dialect.StagedTable.Counts;
import io.ctsync.sink.dialect.StagedTable.Step;
import io.ctsync.sink.record.Change;
import io.ctsync.sink.state.CopyState;
import io.ctsync.sink.state.SyncLog;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Applies a window in one transaction. Change Tracking has lost the order that was legal at the source, so orders are
 * tried in turn, and constraints are switched off, within that transaction, only when none passes.
 */
final class WindowApplier {
    private enum Attempt {
        /** Deletes come last, so that a cascade finds only rows that are going anyway. */
        UPDATES_FIRST,
        /** For a row that now refers to a new one in its own table, or across a cycle. */
        INSERTS_FIRST,
        /** For a unique value that a deleted row hands on. */
        DELETES_FIRST,
        FOREIGN_KEYS_OFF,
        ALL_OFF;

        /** A table of the destination's own relies on its cascade, so that stays on for as long as it can. */
        boolean suspends(Guard guard, List<TableName> members) {
            return this == ALL_OFF
                    || (this == FOREIGN_KEYS_OFF
                            && guard.parent() != null
                            && (!guard.cascades() || members.contains(guard.table())));
        }

        /** In the wrong order, a constraint that acts would lose rows rather than refuse them. */
        boolean isUnsafeWith(Guard guard) {
            return this == DELETES_FIRST ? guard.cascades() : compareTo(DELETES_FIRST) < 0 && guard.discards();
        }
    }

    private final Destination destination;
    private final Dialect dialect;
    private final String topic;
    private final ConstraintKeeper constraints;
    private final Map<TableName, Counts> counts = new HashMap<>();

    WindowApplier(Destination destination, String topic) {
        this.destination = destination;
        this.dialect = destination.dialect();
        this.topic = topic;
        this.constraints = new ConstraintKeeper(destination, topic);
        destination.keeper().beforeRetyping(constraints::dropMadeOn);
    }

    List<TableName> members() throws SQLException {
        return constraints.members();
    }

    /** For when the offset was set by hand, which may have skipped part of a copy. */
    void giveUpSweeps() throws SQLException {
        for (List<CopyState> states : destination
                .copies()
                .store()
                .share(constraints.members())
                .byTable()
                .values()) {
            for (CopyState state : states) {
                if (state.noting() && state.publication().equals(topic)) {
                    destination.copies().end(state, false);
                    destination
                            .copies()
                            .report(
                                    state.feed(),
                                    0,
                                    "The sink's offset was moved during its copy, so no rows are deleted at the end. Mark the table for a new copy.");
                }
            }
        }
        dialect.commit();
    }

    /** @param members a new roster, or null */
    void apply(Window window, @Nullable List<Change> members, long version, OffsetMove offsets) throws SQLException {
        List<Window.Part> parts = window.seal();
        Roster roster = members == null ? null : Roster.bind(destination, members);
        for (Attempt attempt : Attempt.values()) {
            try {
                offsets.begin();
                if (attempt(attempt, window, parts, roster, version)) {
                    offsets.finish();
                    dialect.commit();
                    window.clear();
                    return;
                }
            } catch (SQLException e) {
                if (attempt == Attempt.ALL_OFF || !SqlErrors.isConstraintViolation(e)) {
                    throw e instanceof Refusal refusal && SqlErrors.isBadRow(e) ? withKey(refusal) : e;
                }
            }
            dialect.rollback();
            constraints.forget();
        }
        throw new IllegalStateException("With every constraint off, the last attempt is always safe");
    }

    private SQLException withKey(Refusal refusal) throws SQLException {
        dialect.rollback();
        // One table alone would break its foreign keys for other reasons.
        List<Guard> guards = dialect.guards().stream()
                .filter(guard -> guard.touches(List.of(refusal.binding().table())))
                .toList();
        return refusal.withKey(dialect, refusal.stage(), () -> constraints.switchOff(guards), "");
    }

    /** False if this order isn't safe for these tables. */
    private boolean attempt(
            Attempt attempt, Window window, List<Window.Part> parts, @Nullable Roster roster, long version)
            throws SQLException {
        counts.clear();
        destination.links().requireUnchanged(window.revisions());
        boolean wasConsistent = constraints.isConsistent();
        WindowCopies copies = new WindowCopies(destination, topic, window, roster);
        if (roster != null) {
            constraints.suspendFor(roster, copies.unswept(roster));
        }
        List<TableName> members = constraints.members();
        Set<TableName> tables = window.spans().keySet();
        List<Guard> guards = constraints.guards().stream()
                .filter(guard -> guard.touches(tables))
                .toList();
        if (guards.stream().anyMatch(attempt::isUnsafeWith)) {
            return false;
        }
        List<Guard> suspended = guards.stream()
                .filter(guard -> attempt.suspends(guard, members))
                .toList();
        constraints.switchOff(suspended);
        List<TableName> order = TableOrder.parentsFirst(tables, guards, constraints.edges());
        List<Window.Part> ordered = copies.admit(parts).stream()
                .sorted(Comparator.comparingInt(part -> order.indexOf(part.table())))
                .toList();
        run(ordered, Step.SETTLE, Step.REPLACE);
        // A row that is replaced is missing for a moment, which would cascade to its children.
        if (guards.stream()
                .anyMatch(guard -> guard.cascades()
                        && !suspended.contains(guard)
                        && counts.getOrDefault(guard.parent(), Counts.NONE).replaced() > 0)) {
            return false;
        }
        write(attempt, ordered, guards);
        if (roster != null) {
            copies.sweep(roster, version);
        }
        if (roster != null || !suspended.isEmpty()) {
            dialect.checkDeferred();
        }
        constraints.switchOn(suspended);
        if (roster != null) {
            constraints.restoreFor(roster);
        }
        run(parts, Step.DROP);
        log(window, suspended, !wasConsistent && constraints.isConsistent(), version);
        return true;
    }

    private void write(Attempt attempt, List<Window.Part> parentsFirst, List<Guard> guards) throws SQLException {
        List<Window.Part> childrenFirst = new ArrayList<>(parentsFirst);
        Collections.reverse(childrenFirst);
        switch (attempt) {
            case UPDATES_FIRST -> {
                upsert(parentsFirst, guards);
                run(childrenFirst, Step.DELETE);
            }
            case INSERTS_FIRST -> {
                run(parentsFirst, Step.INSERT);
                run(parentsFirst, Step.UPDATE);
                run(childrenFirst, Step.DELETE);
                // The update also met the rows that were just inserted.
                counts.replaceAll((table, all) -> new Counts(
                        all.replaced(), all.deleted(), Math.max(0, all.updated() - all.inserted()), all.inserted()));
            }
            default -> {
                run(childrenFirst, Step.DELETE);
                upsert(parentsFirst, guards);
            }
        }
    }

    /** A stage may merge the two steps, not knowing of a unique index that came later, whose values updates must free first. */
    private void upsert(List<Window.Part> parts, List<Guard> guards) throws SQLException {
        for (Window.Part part : parts) {
            if (guards.stream()
                    .anyMatch(guard -> guard.parent() == null && guard.table().equals(part.table()))) {
                run(List.of(part), Step.UPDATE);
                run(List.of(part), Step.INSERT);
            } else {
                run(List.of(part), Step.UPDATE, Step.INSERT);
            }
        }
    }

    private void run(List<Window.Part> parts, Step... steps) throws SQLException {
        for (Window.Part part : parts) {
            try {
                counts.merge(part.table(), part.stage().run(steps), Counts::plus);
            } catch (SQLException e) {
                throw new Refusal(part.binding(), part.stage(), e);
            }
        }
    }

    private void log(Window window, List<Guard> suspended, boolean becameConsistent, long version) throws SQLException {
        String detail = suspended.isEmpty()
                ? ""
                : "Switched off within the transaction: "
                        + suspended.stream().map(Guard::name).collect(joining(", "));
        List<SyncLog.Entry> entries = new ArrayList<>();
        window.spans()
                .forEach((table, span) ->
                        entries.add(span.entry(table.toString(), counts.getOrDefault(table, Counts.NONE), detail)));
        if (becameConsistent) {
            entries.add(SyncLog.Entry.at(
                    topic,
                    version,
                    Counts.NONE,
                    SyncLog.Status.CONSISTENT,
                    "Every table is copied, and its constraints are in force."));
        }
        destination.log().add(entries);
    }
}
