package io.ctsync.sink.layout.publication;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.ctsync.common.model.Kind;
import io.ctsync.common.model.SqlType;
import io.ctsync.common.types.ContentDigest;
import io.ctsync.common.wire.ControlMessage;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.model.Change;
import io.ctsync.sink.model.ExactValues;
import io.ctsync.sink.model.RecordShape;
import io.ctsync.sink.model.RowCounts;
import io.ctsync.sink.state.SyncLog;
import io.ctsync.sink.write.Destination;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Compares destination tables with the source's digests, right after the checkpoint at which those were true. */
public final class Verifier {

    private final Destination destination;

    Verifier(Destination destination) {
        this.destination = destination;
    }

    /** Leaves out the tables that aren't meant to equal their source. */
    List<SyncLog.Entry> verify(List<Change> digests) throws SQLException {
        Map<RecordShape, Binding> bindings = destination
                .destinationTables()
                .bind(digests.stream().map(RecordShape::of).toList());
        List<SyncLog.Entry> results = new ArrayList<>();
        for (Change digest : digests) {
            Binding binding = requireNonNull(bindings.get(RecordShape.of(digest)));
            if (destination.config().getBoolean(SinkConfig.DELETE_ENABLED)
                    && destination.links().read(binding.table()).sources().size() == 1) {
                ControlMessage.Content expected = (ControlMessage.Content) requireNonNull(digest.notice());
                Optional<String> difference = difference(binding, expected);
                long version = requireNonNull(digest.stamp()).asOf();
                String skipped = binding.columns().stream()
                        .filter(Verifier::isRewritten)
                        .map(column -> column.target().name())
                        .collect(joining(", "));
                results.add(SyncLog.Entry.at(
                        binding.table(),
                        version,
                        RowCounts.NONE,
                        difference.isEmpty() ? SyncLog.Status.OK : SyncLog.Status.MISMATCH,
                        difference.orElse(
                                expected.rows() + " rows" + (skipped.isEmpty() ? "" : "; not compared: " + skipped))));
            }
        }

        return results;
    }

    private Optional<String> difference(Binding binding, ControlMessage.Content expected) throws SQLException {
        List<Binding.Bound> columns = binding.columns();
        ContentDigest digest =
                new ContentDigest(columns.stream().map(Binding.Bound::source).toList());
        destination.dialect().scan(binding, row -> digest.add(ExactValues.asSource(binding, row)));
        List<ContentDigest.Sums> found = digest.sums();
        if (digest.rows() != expected.rows()) {
            return Optional.of(
                    "The source has " + expected.rows() + " rows, and the destination " + digest.rows() + ".");
        }
        List<String> differing = IntStream.range(0, columns.size())
                .filter(i -> !isRewritten(columns.get(i))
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
        return destination.dialect().isExact()
                ? found.exact() == expected.exact()
                : found.portable() == expected.portable();
    }

    /** Whether the user's column pads or reformats what it is given, so that it can't be compared. */
    public static boolean isRewritten(Binding.Bound column) {
        SqlType source = column.source().type();
        SqlType target = column.target().type();
        boolean pads = (target.kind() == Kind.CHAR || target.kind() == Kind.NCHAR || target.kind() == Kind.BINARY)
                && target.size() != SqlType.MAX;
        boolean fixedAlike = target.size() == source.size()
                && Set.of(Kind.CHAR, Kind.NCHAR, Kind.BINARY, Kind.ROWVERSION).contains(source.kind());
        return (pads && !fixedAlike)
                || (source.kind() == Kind.JSON && column.target().declaration().equals("jsonb"));
    }
}
