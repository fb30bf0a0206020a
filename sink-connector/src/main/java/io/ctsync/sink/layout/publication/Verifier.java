package io.ctsync.sink.layout.publication;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.ctsync.common.types.ContentDigest;
import io.ctsync.common.wire.ControlMessage;
import io.ctsync.sink.metrics.SinkMetrics;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.model.Change;
import io.ctsync.sink.model.ExactValues;
import io.ctsync.sink.model.RowCounts;
import io.ctsync.sink.state.SyncLog;
import io.ctsync.sink.write.ChangeRouter;
import io.ctsync.sink.write.OffsetCommitter;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares destination tables with the source's digests, right after the checkpoint at which those were true. */
record Verifier(ChangeRouter router, OffsetCommitter committer, SinkMetrics metrics) {
    private static final Logger LOG = LoggerFactory.getLogger(Verifier.class);

    void verify(TopicPartition partition, List<Change> digests) throws SQLException {
        List<Binding> bindings = router.bindingsOf(digests);
        List<SyncLog.Entry> results = new ArrayList<>();
        for (int i = 0; i < digests.size(); i++) {
            ControlMessage.Content expected =
                    (ControlMessage.Content) requireNonNull(digests.get(i).notice());
            if (isComparable(bindings.get(i), expected)) {
                results.add(compare(
                        bindings.get(i),
                        expected,
                        requireNonNull(digests.get(i).stamp()).asOf()));
            }
        }
        committer.commitResults(partition, results);
        List<SyncLog.Entry> mismatches = results.stream()
                .filter(result -> result.status() == SyncLog.Status.MISMATCH)
                .toList();
        mismatches.forEach(result -> LOG.error(
                "{} differs from its source at version {}. {}", result.table(), result.toVersion(), result.detail()));
        metrics.verified(partition.topic(), results.size(), mismatches.size());
    }

    /** A digest can't leave out the extra rows that a table which isn't a mirror may rightly have. */
    private boolean isComparable(Binding binding, ControlMessage.Content expected) throws SQLException {
        return binding.isMirror()
                || (binding.hasTable() && router.dialect().countRows(binding.table()) <= expected.rows());
    }

    private SyncLog.Entry compare(Binding binding, ControlMessage.Content expected, long version) throws SQLException {
        Optional<String> difference = difference(binding, expected);
        String skipped = binding.columns().stream()
                .filter(Binding.Bound::isRewritten)
                .map(column -> column.target().name())
                .collect(joining(", "));
        return SyncLog.Entry.at(
                binding.table(),
                version,
                RowCounts.NONE,
                difference.isEmpty() ? SyncLog.Status.OK : SyncLog.Status.MISMATCH,
                difference.orElse(expected.rows() + " rows" + (skipped.isEmpty() ? "" : "; not compared: " + skipped)));
    }

    private Optional<String> difference(Binding binding, ControlMessage.Content expected) throws SQLException {
        List<Binding.Bound> columns = binding.columns();
        ContentDigest digest =
                new ContentDigest(columns.stream().map(Binding.Bound::source).toList());
        router.dialect().scan(binding, row -> digest.add(ExactValues.asSource(binding, row)));
        List<ContentDigest.Sums> found = digest.sums();
        if (digest.rows() != expected.rows()) {
            return Optional.of(
                    "The source has " + expected.rows() + " rows, and the destination " + digest.rows() + ".");
        }
        List<String> differing = IntStream.range(0, columns.size())
                .filter(i -> !columns.get(i).isRewritten()
                        && !same(
                                found.get(i),
                                expected.columns().get(columns.get(i).index())))
                .mapToObj(i -> columns.get(i).target().name())
                .toList();
        return differing.isEmpty()
                ? Optional.empty()
                : Optional.of("Values differ in: " + String.join(", ", differing));
    }

    private boolean same(ContentDigest.Sums found, ContentDigest.Sums expected) {
        return router.dialect().isExact() ? found.exact() == expected.exact() : found.portable() == expected.portable();
    }
}
