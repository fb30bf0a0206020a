package io.ctsync.sink.publication;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.model.Origin;
import io.ctsync.common.record.Mark;
import io.ctsync.common.record.Notice;
import io.ctsync.common.record.Stamp;
import io.ctsync.sink.SinkMetrics;
import io.ctsync.sink.apply.Admission;
import io.ctsync.sink.apply.Assignment;
import io.ctsync.sink.apply.Destination;
import io.ctsync.sink.record.Change;
import io.ctsync.sink.record.Event;
import io.ctsync.sink.state.Progress;
import io.ctsync.sink.state.SyncLog;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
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
        this.last = progress.mark();
        this.nextOffset = progress.nextOffset();
        this.startsAnywhere = progress.stored() && last == null;
    }

    /** A sink that is behind gets several checkpoints at once, and applies only the last, or one to verify at. */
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
        Event lastCheckpoint = events.stream()
                .filter(event -> notice(event) instanceof Notice.Checkpoint)
                .reduce((first, second) -> second)
                .orElse(null);
        for (Event event : events) {
            Change change = event.change();
            if (change == null) {
                continue;
            }
            Notice notice = change.notice();
            if (notice instanceof Notice.Checkpoint checkpoint) {
                close(event, requireNonNull(change.stamp()), checkpoint, event == lastCheckpoint);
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

    private boolean admit(Event event) {
        Mark mark = requireNonNull(event.mark());
        if (event.offset() < nextOffset) {
            if (last != null && mark.compareTo(last) > 0) {
                throw Admission.recreated(event, nextOffset);
            }
            return false;
        }
        nextOffset = event.offset() + 1;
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

    private void close(Event event, Stamp stamp, Notice.Checkpoint checkpoint, boolean isLast) throws SQLException {
        List<Change> announced = takeCurrent(members, stamp);
        List<Change> digests = takeCurrent(contents, stamp);
        roster = checkpoint.roster() ? announced : roster;
        if (!isLast && digests.isEmpty()) {
            return;
        }
        Map<TopicPartition, Progress> next =
                Map.of(partition, new Progress(true, event.offset() + 1, 0, Map.of(), event.mark()));
        applier.apply(
                window, roster, stamp.asOf(), () -> destination.offsets().compareAndSet(assignment::progress, next));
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
