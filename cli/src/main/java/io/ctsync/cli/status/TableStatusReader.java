package io.ctsync.cli.status;

import io.ctsync.cli.connect.SourceOffsets;
import io.ctsync.cli.db.Applied;
import io.ctsync.cli.db.DestinationDb;
import io.ctsync.cli.db.Replicated;
import io.ctsync.cli.db.SourceDb;
import io.ctsync.cli.db.SourceSql;
import io.ctsync.cli.support.Text;
import io.ctsync.common.model.Origin;
import io.ctsync.sink.inspect.TablePreview;
import io.ctsync.source.catalog.DatabaseVersion;
import io.ctsync.source.config.SnapshotMode;
import io.ctsync.source.position.Position;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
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

    private record Backlog(long rows, long oldestVersion) {}

    private final SourceDb source;
    private final SourceOffsets offsets;
    private final @Nullable DestinationDb destination;
    private final Applied.All progress;
    private final Set<Origin> awaitingSweep;
    private final DatabaseVersion now;
    private final boolean showsCommitTimes;
    private final Optional<Duration> retention;
    private final Map<Long, Optional<Age>> ages = new HashMap<>();

    TableStatusReader(
            SourceDb source, SourceOffsets offsets, @Nullable DestinationDb destination, Applied.All progress) {
        this.source = source;
        this.offsets = offsets;
        this.destination = destination;
        this.progress = progress;
        this.awaitingSweep = destination == null ? Set.of() : destination.awaitingSweep();
        this.now = source.now();
        this.showsCommitTimes = source.ask(source.catalog()::showsCommitTimes);
        this.retention = source.retention();
    }

    List<TableStatus> tables() {
        return source.selected().stream()
                .filter(table -> table.catalog().tracked() || offsets.has(table.name()))
                .map(this::status)
                .toList();
    }

    private TableStatus status(Replicated table) {
        String name = table.name().toString();
        Position position = offsets.position(table.name()).orElse(null);
        Long sent = position == null ? null : position.version();
        boolean taken = destination != null && destination.takes(table);
        Long applied = taken ? Applied.of(table, progress).version() : null;
        TableStatus.State state = state(table, position);
        String problem =
                state == TableStatus.State.COPIED ? null : problem(table).orElse(null);
        if (problem != null || state == TableStatus.State.COPIED) {
            return new TableStatus(
                    name,
                    problem == null ? state : TableStatus.State.LOST,
                    problem == null ? leftovers(table).orElse(null) : problem,
                    null,
                    null,
                    now.version(),
                    sent,
                    applied,
                    null,
                    false,
                    null,
                    null,
                    false);
        }
        Long total = state == TableStatus.State.COPYING ? source.countRows(table) : null;
        Long copied = total == null || position == null
                ? null
                : Math.min(total, position.copy().rows());

        // A table that began without a copy has had no record for its older changes.
        boolean skippedOlder =
                applied == null && position != null && !position.identity().fullCopy();
        Long from = skippedOlder ? sent : applied;
        Backlog backlog = taken ? backlog(table, from) : null;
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

    private Optional<String> leftovers(Replicated table) {
        if (destination == null || !destination.takes(table)) {
            return Optional.empty();
        }
        try {
            return destination.leftovers(table).stream()
                    .map(TablePreview.Leftover::message)
                    .reduce((one, other) -> one + " " + other);
        } catch (ConnectException refusal) {
            return Optional.of(String.valueOf(refusal.getMessage()));
        }
    }

    private @Nullable String retentionProblem(Replicated table, @Nullable Long sent, @Nullable Long left) {
        if (left == null
                || left >= retention.orElseThrow().toSeconds() / LOW_RETENTION_DIVISOR
                || backlog(table, sent).rows() == 0) {
            return null;
        }
        return "It has unread changes, and " + Text.duration(left)
                + " of retention left. Get the source going, or raise CHANGE_RETENTION.";
    }

    private Optional<String> problem(Replicated table) {
        if (table.catalog().minValidVersion() == null) {
            return Optional.of("Change Tracking is off for it, or the login lacks a permission. Run ctsync check.");
        }
        return offsets.gap(table.catalog(), now)
                .map(cause -> "Its history is lost: " + cause + ". Run ctsync resync " + table.name());
    }

    private TableStatus.State state(Replicated table, @Nullable Position position) {
        if (position == null) {
            return TableStatus.State.WAITING;
        } else if (position.copy().state() != Position.State.DONE
                || awaitingSweep.contains(table.sent().origin())) {
            return TableStatus.State.COPYING;
        }
        return source.config().snapshotMode() == SnapshotMode.INITIAL_ONLY
                ? TableStatus.State.COPIED
                : TableStatus.State.STREAMING;
    }

    private Backlog backlog(Replicated table, @Nullable Long applied) {
        return source.quietly(() -> source.session()
                .one(
                        SourceSql.changesAfter(table.name()),
                        List.of(table.retainedSince(applied)),
                        row -> new Backlog(row.getLong(1), row.getLong(2))));
    }

    /** The age of the first commit after a version, or null. */
    private @Nullable Age age(long version) {
        return ages.computeIfAbsent(
                        version,
                        key -> firstCommitAfter(version)
                                .map(time -> since(time, false))
                                .or(() -> Optional.ofNullable(
                                                progress.progress().isEmpty() ? null : destination)
                                        .flatMap(log -> log.lastSeenAt(version))
                                        .map(time -> since(time, true))))
                .orElse(null);
    }

    private Optional<Instant> firstCommitAfter(long version) {
        return !showsCommitTimes
                ? Optional.empty()
                : source
                        .ask(() -> source.session()
                                .list(
                                        SourceSql.FIRST_COMMIT_AFTER,
                                        List.of(version),
                                        row -> row.getObject(1, LocalDateTime.class)))
                        .stream()
                        .map(time -> time.toInstant(ZoneOffset.UTC))
                        .findFirst();
    }

    private Age since(Instant time, boolean estimated) {
        return new Age(Math.max(0, (now.timeMs() - time.toEpochMilli()) / 1000), estimated);
    }
}
