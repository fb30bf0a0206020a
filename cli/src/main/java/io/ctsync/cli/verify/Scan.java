package io.ctsync.cli.verify;

import io.ctsync.cli.db.DestinationDb;
import io.ctsync.cli.db.Replicated;
import io.ctsync.cli.db.SourceDb;
import io.ctsync.cli.support.ProgressBar;
import io.ctsync.common.model.Column;
import io.ctsync.common.sqlserver.ValueReader;
import io.ctsync.sink.model.Binding;
import io.ctsync.source.sql.Query;
import io.ctsync.source.sql.TableSql;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One reading of a table on both sides, and what differed in it. */
final class Scan {
    final Differences missing;
    final Differences extra;
    final Differences differing;
    long rows;
    long inFlight;
    /** Whether a suspect became equal with no new change, which means that the sink had been behind. */
    boolean healing;

    private final Comparison comparison;

    /** What stays the same from one scan of a table to the next. */
    record Comparison(
            SourceDb source,
            DestinationDb destination,
            Replicated table,
            Binding binding,
            boolean countsExtra,
            boolean streams,
            int maxKeys) {}

    Scan(Comparison comparison) {
        this.comparison = comparison;
        this.missing = new Differences(comparison.maxKeys());
        this.extra = new Differences(comparison.maxKeys());
        this.differing = new Differences(comparison.maxKeys());
    }

    long differences() {
        return missing.count() + extra.count() + differing.count();
    }

    /**
     * Change Tracking is asked last, so a key that it doesn't name stood still from the applied version to the end of
     * both readings.
     *
     * @param facts holds the suspects of the scan before, if this is a re-check
     * @param suspects gets those of this one
     */
    void run(Spill facts, boolean recheck, long applied, Spill suspects, ProgressBar bar) throws IOException {
        SourceDb source = comparison.source();
        DestinationDb destination = comparison.destination();
        Binding binding = comparison.binding();
        RowHasher hasher = new RowHasher(
                binding, source.config().encoding(), destination.dialect().isExact());
        source.quietly(() -> readSource(hasher, facts, bar));
        destination.ask(() -> {
            destination.dialect().scan(binding, row -> {
                facts.add(hasher.ofDestination(row));
                bar.step();
            });
            return facts;
        });
        if (comparison.streams()) {
            source.quietly(() -> readChanges(hasher, facts, applied));
        }
        Pairing.forEach(facts, Pairing.MEMORY_BYTES, pair -> {
            if (pair.isEqual() || (pair.isExtra() && !comparison.countsExtra())) {
                healing |= pair.isSuspect() && !pair.isChanged();
            } else if (pair.isChanged() || (comparison.streams() && recheck && !pair.isSuspect())) {
                inFlight++;
            } else {
                (pair.isMissing() ? missing : pair.isExtra() ? extra : differing).add(pair.key());
                suspects.add(new Spill.Fact(Spill.Kind.SUSPECT, pair.id(), 0, ""));
            }
        });
    }

    private Spill readSource(RowHasher hasher, Spill facts, ProgressBar bar) throws SQLException {
        Replicated table = comparison.table();
        List<Column> columns = comparison.binding().columns().stream()
                .map(Binding.Bound::source)
                .toList();
        String sql = new TableSql(table.name(), columns, Set.of(), table.filter()).allRows();
        comparison.source().session().forEach(sql, List.of(), row -> {
            facts.add(hasher.ofSource(Spill.Kind.SOURCE_ROW, values(new ValueReader(row, 1), columns)));
            rows++;
            bar.step();
        });
        return facts;
    }

    private Spill readChanges(RowHasher hasher, Spill facts, long since) throws SQLException {
        List<Column> key = comparison.table().key();
        // The range has no upper bound, since a key that changes again takes the newer version.
        Query query = new TableSql(comparison.table().name(), key, Set.of(), null)
                .changes(since, Long.MAX_VALUE, List.of(), false);
        comparison.source().session().forEach(query.sql(), query.parameters(), row -> {
            boolean present = row.getInt(4) == TableSql.PRESENT;
            ValueReader reader = new ValueReader(row, 5);
            facts.add(hasher.ofSource(Spill.Kind.CHANGED, values(reader, key)));
            // Change Tracking may have another spelling of the key than the row has.
            if (present) {
                facts.add(hasher.ofSource(Spill.Kind.CHANGED, values(reader, key)));
            }
        });
        return facts;
    }

    private static @Nullable Object[] values(ValueReader reader, List<Column> columns) throws SQLException {
        @Nullable Object[] values = new Object[columns.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = reader.read(columns.get(i).type());
        }
        return values;
    }
}
