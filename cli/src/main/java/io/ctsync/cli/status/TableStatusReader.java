package io.ctsync.cli.status;

import io.ctsync.common.Durations;
import io.ctsync.common.check.Finding;
import io.ctsync.common.model.Origin;
import io.ctsync.sink.inspect.Applied;
import io.ctsync.sink.inspect.DestinationInspector;
import io.ctsync.source.inspect.InspectedTable;
import io.ctsync.source.inspect.SourceInspector;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Works out each table's status at one moment. */
final class TableStatusReader {
    private static final int LOW_RETENTION_DIVISOR = 10;

    private record Age(long seconds, boolean estimated) {
        static final Age NONE = new Age(0, false);
    }

    private final SourceInspector source;
    private final @Nullable DestinationInspector destination;
    private final Applied.All progress;
    private final Set<Origin> awaitingSweep;
    private final SourceInspector.Now now;
    private final Optional<Duration> retention;
    private final Map<Long, Optional<Age>> ages = new HashMap<>();

    TableStatusReader(SourceInspector source, @Nullable DestinationInspector destination, Applied.All progress) {
        this.source = source;

        this.destination = destination;
        this.progress = progress;
        this.awaitingSweep = destination == null ? Set.of() : destination.awaitingSweep();
        this.now = source.now();

        this.retention = source.retention();
    }

    List<TableStatus> tables() {
        return source.tables().stream()
                .filter(table -> table.isTracked() || table.hasOffset())
                .map(this::status)
                .toList();
    }

    private TableStatus status(InspectedTable table) {
        String name = table.name().toString();
        InspectedTable.Progress position = table.progress().orElse(null);
        Long sent = position == null ? null : position.version();
        boolean taken = destination != null && destination.takes(table.sent());
        Long applied = taken ? progress.of(table.sent()).version() : null;
        TableStatus.State state = state(table, position);
        String problem =
                state == TableStatus.State.COPIED ? null : problem(table).orElse(null);
        if (problem != null || state == TableStatus.State.COPIED) {
            TableStatus.State shown = problem == null ? state : TableStatus.State.LOST;
            String why = problem == null ? leftovers(table).orElse(null) : problem;
            return new TableStatus(
                    name, shown, why, null, null, now.version(), sent, applied, null, false, null, null, false);
        }
        Long total = state == TableStatus.State.COPYING ? source.countRows(table) : null;
        Long copied = total == null || position == null ? null : Math.min(total, position.copiedRows());

        // A table that began without a copy has had no record for its older changes.
        boolean skippedOlder = applied == null && position != null && !position.beganWithCopy();
        Long from = skippedOlder ? sent : applied;
        SourceInspector.Backlog backlog = taken ? source.changesAfter(table, from) : null;
        boolean partial = taken && table.hasForgotten(from);
        Age lag = backlog == null
                ? null
                : backlog.rows() > 0 ? age(backlog.oldestVersion() - 1) : partial ? null : Age.NONE;
        if (applied != null && sent != null && Age.NONE == lag && state == TableStatus.State.STREAMING) {
            // An idle table gets no records, and is applied as far as it was read.
            applied = Math.max(applied, sent);
        }
        Age unread = sent == null ? null : sent >= now.version() ? Age.NONE : age(sent);
        Long left = unread == null
                ? null
                : retention
                        .map(kept -> Math.max(0, kept.toSeconds() - unread.seconds()))
                        .orElse(null);
        return new TableStatus(
                name,
                state,
                Optional.ofNullable(retentionProblem(table, sent, left))
                        .or(() -> leftovers(table))
                        .orElse(null),
                copied,
                total,
                now.version(),
                sent,
                applied,
                backlog == null ? null : backlog.rows(),
                partial,
                lag == null ? null : lag.seconds(),
                left,
                (lag != null && lag.estimated()) || (unread != null && unread.estimated()));
    }

    private Optional<String> leftovers(InspectedTable table) {
        if (destination == null || !destination.takes(table.sent())) {
            return Optional.empty();
        }
        try {
            return destination.leftovers(table.sent()).stream()
                    .map(Finding::text)
                    .reduce((one, other) -> one + " " + other);
        } catch (ConnectException refusal) {
            return Optional.of(String.valueOf(refusal.getMessage()));
        }
    }

    private @Nullable String retentionProblem(InspectedTable table, @Nullable Long sent, @Nullable Long left) {
        if (left == null
                || left >= retention.orElseThrow().toSeconds() / LOW_RETENTION_DIVISOR
                || source.changesAfter(table, sent).rows() == 0) {
            return null;
        }
        return "It has unread changes, and " + Durations.text(left)
                + " of retention left. Get the source going, or raise CHANGE_RETENTION.";
    }

    private Optional<String> problem(InspectedTable table) {
        if (!table.showsChanges()) {
            return Optional.of("Change Tracking is off for it, or the login lacks a permission. Run ctsync check.");
        }
        return table.lostHistory()
                .map(cause -> "Its history is lost: " + cause + ". Run ctsync resync " + table.name());
    }

    private TableStatus.State state(InspectedTable table, InspectedTable.@Nullable Progress position) {
        if (position == null) {
            return TableStatus.State.WAITING;
        } else if (!position.isCopied() || awaitingSweep.contains(table.sent().origin())) {
            return TableStatus.State.COPYING;
        }
        return source.sendsChanges() ? TableStatus.State.STREAMING : TableStatus.State.COPIED;
    }

    /** The age of the first commit after a version, or null. */
    private @Nullable Age age(long version) {
        return ages.computeIfAbsent(
                        version,
                        key -> source.firstCommitAfter(version)
                                .map(time -> since(time, false))
                                .or(() -> Optional.ofNullable(progress.isEmpty() ? null : destination)
                                        .flatMap(log -> log.lastSeenAt(version))
                                        .map(time -> since(time, true))))
                .orElse(null);
    }

    private Age since(Instant time, boolean estimated) {
        return new Age(Math.max(0, (now.timeMs() - time.toEpochMilli()) / 1000), estimated);
    }
}
