package io.ctsync.sink.recovery;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.model.Origin;
import io.ctsync.sink.cluster.Cluster;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.model.DecodedRecord;
import io.ctsync.sink.model.GapException;
import io.ctsync.sink.state.Hold;
import io.ctsync.sink.state.HoldStore;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The partitions and tables that a task can't apply just now. It keeps their records from the writer, and {@link HoldRetries} moves them on. */
public final class Holds {
    private static final Logger LOG = LoggerFactory.getLogger(Holds.class);

    private final SinkConfig config;
    private final Cluster cluster;
    private final Map<Hold.Subject, Held> bySubject = new LinkedHashMap<>();
    private boolean isNarrowingDown;

    /** Whether the destination may have holds that this task should have. */
    private boolean mayLackSome = true;

    public Holds(SinkConfig config, Cluster cluster) {
        this.config = config;
        this.cluster = cluster;
    }

    /**
     * Takes note of a lasting failure, and returns whether the task goes on. Even a task that is set to fail first looks for later records that get it past.
     *
     * @param suspects what was being written, each with the offset that it stands at
     */
    public boolean take(Map<Hold.Subject, Long> suspects, RuntimeException failure) {
        if (suspects.size() != 1) {
            boolean isNews = !isNarrowingDown && !suspects.isEmpty();
            isNarrowingDown = true;
            return isNews;
        }
        Hold.Subject subject = suspects.keySet().iterator().next();
        Origin table = subject.table();
        Hold hold = new Hold(
                subject,
                table == null ? "The topic " + subject.topic() : "The table " + table.name(),
                requireNonNull(suspects.get(subject)),
                reasonOf(failure));
        Held held = bySubject.get(subject);
        if (held == null || held.hold.offset() != hold.offset()) {
            held = new Held(hold, Held.Step.STOPPED);
            bySubject.put(subject, held);
        }
        held.hold = hold;
        held.hasGap = failure instanceof GapException;
        held.step = held.hasLooked ? Held.Step.WAITING : Held.Step.STOPPED;
        held.dueMs = cluster.nowMs() + held.backoff.nextMs();
        LOG.debug("{}", hold.message(), failure);
        // After a gap the restarted task must read on, since the copy that it needs may still be on its way.
        return !held.hasLooked
                || config.isolatesFailures()
                || (held.hasGap && (held.isInherited || config.repairsItself()));
    }

    /** A held table needs no restart. */
    private String reasonOf(RuntimeException failure) {
        String reason = String.valueOf(failure.getMessage());
        return config.isolatesFailures()
                ? reason.replaceAll(
                        "(?:, and restart the task|[;,] (?:and )?then restart the task[^.]*| Restart the task once[^.]*\\.)",
                        "")
                : reason;
    }

    /** Gives the records that are to be written, each with no more than is needed of it. */
    public List<DecodedRecord> admit(List<DecodedRecord> batch) {
        if (bySubject.isEmpty()) {
            return batch;
        }
        List<DecodedRecord> admitted = new ArrayList<>();
        for (DecodedRecord event : batch) {
            Held held = bySubject.get(Hold.Subject.of(event.partition()));
            if (held == null) {
                admitted.add(event);
            } else if (held.step == Held.Step.TRYING) {
                admitted.add(held.detour.filter().apply(event));
            } else if (held.step == Held.Step.LOOKING_AHEAD) {
                requireNonNull(held.lookahead).read(event);
            }
        }
        return admitted;
    }

    public boolean blocks(Hold.Subject subject) {
        Held held = bySubject.get(subject);
        return held != null && held.step != Held.Step.TRYING;
    }

    public Detour detourOf(TopicPartition partition) {
        Held held = bySubject.get(Hold.Subject.of(partition));
        return held == null ? Detour.NONE : held.detour;
    }

    /** The tables whose control records are to be applied now, from where the destination keeps them. */
    public List<Origin> tablesToTry() {
        return bySubject.values().stream()
                .filter(held -> held.step == Held.Step.TRYING)
                .flatMap(held -> Stream.ofNullable(held.subject().table()))
                .toList();
    }

    /** Whether a batch of several subjects has failed, so that they are written one by one to find the one at fault. */
    public boolean isNarrowingDown() {
        return isNarrowingDown;
    }

    /** Whether some hold needs the task's thread soon, to seek or to try again. */
    public boolean areActive() {
        return isNarrowingDown || bySubject.values().stream().anyMatch(held -> held.step != Held.Step.WAITING);
    }

    /** For partitions that the task gains or loses. */
    public void forget(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> bySubject.remove(Hold.Subject.of(partition)));
        mayLackSome = true;
    }

    /** Takes over the holds of earlier tasks. */
    void inherit(HoldStore store, Set<TopicPartition> assigned) throws SQLException {
        isNarrowingDown = false;
        for (Hold hold : mayLackSome ? store.all() : List.<Hold>of()) {
            boolean isTable = hold.subject().table() != null;
            if (isTable || assigned.contains(hold.subject().topicPartition())) {
                Held held = bySubject.computeIfAbsent(
                        hold.subject(), unused -> new Held(hold, isTable ? Held.Step.STOPPED : Held.Step.TRYING));
                held.isInherited |= held.stored == null && held.hold.offset() == hold.offset();
                held.stored = hold;
            }
        }
        mayLackSome = false;
    }

    /** After a transaction that moved the holds on has failed. These partitions weren't sought, and what it stored may be lost. */
    void startOver(Set<TopicPartition> unsought) {
        unsought.forEach(
                partition -> requireNonNull(bySubject.get(Hold.Subject.of(partition))).step = Held.Step.STOPPED);
        bySubject.values().forEach(held -> held.stored = null);
        mayLackSome = true;
    }

    List<Held> all() {
        return List.copyOf(bySubject.values());
    }

    void remove(Held held) {
        bySubject.remove(held.subject());
    }
}
