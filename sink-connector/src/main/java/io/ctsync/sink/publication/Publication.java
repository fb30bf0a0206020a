package io.ctsync.sink.publication;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.common.record.Mark;
import io.ctsync.common.record.Notice;
import io.ctsync.common.record.Stamp;
import io.ctsync.sink.SinkConfig;
import io.ctsync.sink.SinkMetrics;
import io.ctsync.sink.apply.Admission;
import io.ctsync.sink.apply.Assignment;
import io.ctsync.sink.apply.Destination;
import io.ctsync.sink.apply.OffsetMove;
import io.ctsync.sink.dialect.StagedTable;
import io.ctsync.sink.procedure.CallRunner;
import io.ctsync.sink.record.Change;
import io.ctsync.sink.record.Event;
import io.ctsync.sink.state.CopyState;
import io.ctsync.sink.state.Progress;
import io.ctsync.sink.state.Standing;
import io.ctsync.sink.state.SyncLog;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows one publication's topic, and applies it at checkpoints. */
public final class Publication {
    private static final Logger LOG = LoggerFactory.getLogger(Publication.class);

    private final Destination destination;
    private final Assignment assignment;
    private final TopicPartition partition;
    private final SinkMetrics metrics;
    private final Window window;
    private final WindowApplier applier;

    /** The notices since the last checkpoint. */
    private final Map<Origin, Change> members = new LinkedHashMap<>();

    private final Map<Origin, Change> contents = new LinkedHashMap<>();
    /** The newest complete roster that isn't applied yet. */
    private @Nullable List<Change> roster;

    private @Nullable Mark last;

    private long nextOffset;

    /** Why a record since the last of the publication's own couldn't be read. */
    private @Nullable DataException unreadable;
    /** After someone set the offset by hand, whatever comes next is taken as the start. */
    private boolean startsAnywhere;

    public Publication(
            Destination destination,
            Assignment assignment,
            TopicPartition partition,
            StageNumbers numbers,
            SinkMetrics metrics) {
        if (destination.config().toleratesErrors()) {
            throw new ConnectException("With errors.tolerance=all, Connect would skip part of a transaction of "
                    + partition.topic() + ". Use 'none'.");
        }
        this.destination = destination;
        this.assignment = assignment;
        this.partition = partition;
        this.metrics = metrics;
        this.window = new Window(destination, numbers);
        this.applier = new WindowApplier(destination, partition.topic());
        Progress progress = assignment.progress(partition);
        if (progress.standing().equals(Standing.WITHIN_CALL)) {
            throw new ConnectException(
                    "The procedure that was called for offset " + (progress.nextOffset() - 1) + " of "
                            + partition
                            + " committed the sink's transaction, so the destination may have only part of its work. Let it commit just what it began. "
                            + Sequence.WAY_OUT);
        }
        this.last = progress.mark();
        this.nextOffset = progress.nextOffset();
        this.startsAnywhere = progress.stored() && last == null;
    }

    /** A sink that is behind gets several checkpoints at once, and applies only the last, or one to verify or call at. */
    public void accept(List<Event> batch) throws SQLException {
        if (startsAnywhere) {
            applier.giveUpSweeps();
        }
        List<Event> events = new ArrayList<>();
        for (Event event : batch) {
            if (admit(event)) {
                events.add(event);
            }
        }
        Set<Event> due = dueCheckpoints(events);
        for (Event event : events) {
            Change change = event.change();
            if (change == null) {
                continue;
            }
            Notice notice = change.notice();
            if (notice instanceof Notice.Checkpoint checkpoint) {
                close(event, requireNonNull(change.stamp()), checkpoint, due.contains(event));
            } else if (notice instanceof Notice.Call call) {
                call(event, change, call);
            } else if (notice instanceof Notice.CopyStarted) {
                window.start(change);
            } else if (notice == null) {
                window.add(change, event.bytes());
            } else if (!(notice instanceof Notice.Resumed)) {
                (notice instanceof Notice.Member ? members : contents)
                        .put(change.table().origin(), change);
            }
        }
    }

    private static Set<Event> dueCheckpoints(List<Event> events) {
        Set<Event> due = Collections.newSetFromMap(new IdentityHashMap<>());
        boolean wanted = true;
        for (int i = events.size() - 1; i >= 0; i--) {
            Notice notice = notice(events.get(i));
            if (wanted && notice instanceof Notice.Checkpoint) {
                due.add(events.get(i));
                wanted = false;
            }
            wanted |= notice instanceof Notice.Call;
        }
        return due;
    }

    private boolean admit(Event event) {
        Mark mark = event.mark();
        if (mark == null) {
            passOverStray(event);
            return false;
        }
        if (event.offset() < nextOffset) {
            if (last != null && mark.compareTo(last) > 0) {
                throw Admission.recreated(event, nextOffset);
            }
            return false;
        }
        nextOffset = event.offset() + 1;
        try {
            if (startsAnywhere && unreadable != null) {
                throw unreadable;
            }
            return isNext(event, mark);
        } catch (ConnectException gap) {
            // The record that couldn't be read may be the one that is missing, and its error says more.
            throw unreadable == null ? gap : unreadable;
        } finally {
            unreadable = null;
        }
    }

    private boolean isNext(Event event, Mark mark) {
        if (!startsAnywhere && !Sequence.admits(last, mark, event)) {
            metrics.dropped(1);
            return false;
        }
        if (!startsAnywhere
                && notice(event) instanceof Notice.Resumed resumed
                && resumed.after().compareTo(Objects.requireNonNullElse(last, Mark.NONE)) > 0) {
            throw Sequence.gap(
                    event,
                    "the source resumed after number " + resumed.after().sequence()
                            + " of an earlier run, which never arrived");
        }
        startsAnywhere = false;
        last = mark;
        return true;
    }

    /** The publication's records are numbered, so the next one shows whether this was one of them. */
    private void passOverStray(Event event) {
        if (event.offset() >= nextOffset) {
            unreadable = event.failure() == null ? unreadable : event.failure();
            if (destination.once().isNews(List.of("stray record", partition))) {
                LOG.warn(
                        "Offset {} of {} holds no record of the publication, and isn't applied. Let nothing else write to this topic.",
                        event.offset(),
                        partition);
            }
        }
    }

    private void close(Event event, Stamp stamp, Notice.Checkpoint checkpoint, boolean isDue) throws SQLException {
        List<Change> announced = takeCurrent(members, stamp);
        List<Change> digests = takeCurrent(contents, stamp);
        // An offset that was set by hand can lie between a roster and its checkpoint.
        roster = checkpoint.roster() && !announced.isEmpty() ? announced : roster;
        if (!isDue && digests.isEmpty()) {
            return;
        }
        // Whatever the tables held, a copy of them all replaces it.
        boolean startsOver = roster != null
                && roster.stream()
                        .allMatch(member -> window.starts(
                                member.table().origin(),
                                requireNonNull(member.stamp()).generation()));
        Map<TopicPartition, Progress> next =
                past(event, (startsOver ? Standing.NOWHERE : standing()).after(stamp.asOf(), window.newestRow()));
        applier.apply(window, roster, stamp.asOf(), new OffsetMove(destination, assignment, next));
        assignment.applied(next);
        roster = null;
        if (!digests.isEmpty()) {
            List<SyncLog.Entry> results = new Verifier(destination).verify(digests);
            // It fails if another task took the partition, and so changed the tables, during a long scan.
            destination.offsets().compareAndSet(assignment::progress, next);
            destination.log().addResults(results);
            destination.dialect().commit();
            List<SyncLog.Entry> mismatches = results.stream()
                    .filter(result -> result.status() == SyncLog.Status.MISMATCH)
                    .toList();
            mismatches.forEach(result -> LOG.error(
                    "{} differs from its source at version {}. {}",
                    result.table(),
                    result.toVersion(),
                    result.detail()));
            metrics.verified(partition.topic(), results.size(), mismatches.size());
        }
        destination.log().prune();
    }

    private void requireSoleSource(Notice.Call call) throws SQLException {
        for (List<CopyState> states :
                destination.copies().store().share(applier.members()).byTable().values()) {
            if (states.size() > 1) {
                throw new ConnectException(
                        "A call of " + call.procedure()
                                + " could meet rows that its source doesn't have, since several source tables have fed "
                                + states.get(0).feed().table() + ": "
                                + states.stream()
                                        .map(state -> state.feed().origin())
                                        .toList()
                                + ". Set calls.enabled=false on the source. " + Sequence.WAY_OUT
                                + " A copy doesn't sweep such a table, so delete this source's rows from it before you resume.");
            }
        }
    }

    /** A procedure knows nothing of them, and would leave an old exact value beside its new one. */
    private void requireNoExactColumns(Notice.Call call) throws SQLException {
        for (TableName table : applier.members()) {
            Collection<String> exact =
                    destination.links().read(table).exactColumns().values();
            if (!exact.isEmpty()
                    && destination.dialect().columns(table).stream()
                            .anyMatch(column -> exact.contains(column.name()))) {
                throw new ConnectException(
                        "A call of " + call.procedure() + " wouldn't keep " + String.join(", ", exact) + " of " + table
                                + " current. To go on with rounded values, set " + SinkConfig.INEXACT_MODE
                                + "=warn, drop those columns, and restart the task. Otherwise set calls.enabled=false on the source. "
                                + Sequence.WAY_OUT);
            }
        }
    }

    private void call(Event event, Change change, Notice.Call call) throws SQLException {
        long version = requireNonNull(change.stamp()).asOf();
        if (standing().hasPassed(version) && window.newestRow() < 0) {
            LOG.info(
                    "Skipped a call of {} at version {}, which the destination has passed.", call.procedure(), version);
            metrics.dropped(1);
            return;
        } else if (!standing().isAt(call.entryVersion()) || window.newestRow() >= 0) {
            throw new ConnectException("Offset " + event.offset() + " of " + partition + " is a call of "
                    + call.procedure() + " that must start from version " + call.entryVersion()
                    + ", and the destination doesn't stand there. That happens after its offset was moved, or when a replaced source task sends on. "
                    + Sequence.WAY_OUT);
        }
        requireSoleSource(call);
        requireNoExactColumns(call);
        // First, so that a procedure that commits too often is neither run twice nor taken to be done.
        Map<TopicPartition, Progress> within = past(event, Standing.WITHIN_CALL);
        destination.offsets().compareAndSet(assignment::progress, within);
        TableName procedure = new CallRunner(destination.dialect(), destination.config()).run(call);
        Map<TopicPartition, Progress> next = past(event, Standing.at(version));
        destination.offsets().compareAndSet(key -> requireNonNull(within.get(key)), next);
        destination
                .log()
                .add(List.of(new SyncLog.Entry(
                        procedure.toString(),
                        version,
                        version,
                        StagedTable.Counts.NONE,
                        change.span().lagMs(),
                        SyncLog.Status.CALLED,
                        "")));
        destination.dialect().commit();
        assignment.applied(next);
    }

    private Standing standing() {
        return assignment.progress(partition).standing();
    }

    private Map<TopicPartition, Progress> past(Event event, Standing standing) {
        return Map.of(partition, new Progress(true, event.offset() + 1, 0, Map.of(), event.mark(), standing));
    }

    /** A cycle that was cut short leaves notices that were true at another version. */
    private static List<Change> takeCurrent(Map<Origin, Change> notices, Stamp checkpoint) {
        List<Change> current = notices.values().stream()
                .filter(change -> change.stamp() != null
                        && change.stamp().run() == checkpoint.run()
                        && change.stamp().asOf() == checkpoint.asOf())
                .toList();
        notices.clear();
        return current;
    }

    private static @Nullable Notice notice(Event event) {
        return event.change() == null ? null : event.change().notice();
    }
}
