package io.ctsync.source.runtime;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.sqlserver.CatalogColumn;
import io.ctsync.source.catalog.Catalog;
import io.ctsync.source.catalog.CatalogChangedException;
import io.ctsync.source.catalog.CatalogTable;
import io.ctsync.source.catalog.Database;
import io.ctsync.source.config.SourceConfig;
import io.ctsync.source.emit.TopicNames;
import io.ctsync.source.sql.TableSql;
import io.ctsync.source.table.ChunkBudget;
import io.ctsync.source.table.SnapshotTransaction;
import io.ctsync.source.table.TableReader;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives each table its turn in one snapshot: its definition, its changes, and a share of the copying. */
final class SnapshotRound {

    private static final int CHANGES_PER_TURN = 10_000;

    private final SnapshotTransaction snapshot;
    private final TaskTables tables;
    private final Database database;
    private final TableLocator locator;
    private final Map<TableReader, CatalogTable> present;
    private final int chunkSize;
    private final Set<TableReader> defined = new HashSet<>();

    SnapshotRound(
            SnapshotTransaction snapshot,
            TaskTables tables,
            Database database,
            TableLocator locator,
            Map<TableReader, CatalogTable> present) {
        this.snapshot = snapshot;
        this.tables = tables;
        this.database = database;
        this.locator = locator;
        this.present = present;
        this.chunkSize = tables.task().config().getInt(SourceConfig.CHUNK_SIZE);
    }

    void run(boolean beats) throws SQLException {
        define(where(reader -> !reader.isDefinedAs(catalogued(reader))).toList());
        findHiddenTruncates(beats);
        Set<TableReader> changed = changed();
        define(where(changed::contains).toList());
        boolean called = tables.calls() != null && tables.calls().send(snapshot, present);
        // A checkpoint needs every pass complete, so in a publication there is nothing to gain from making way.
        boolean takesTurns = tables.checkpoints() == null && present.size() > 1;
        for (TableReader reader : tables.changeTurns().order(where(any -> true))) {
            if (takesTurns) {
                tables.changeTurns().take(reader);
            }
            reader.readChanges(
                    snapshot,
                    changed.contains(reader) && isOlder(reader),
                    takesTurns ? Math.min(chunkSize, CHANGES_PER_TURN) : Long.MAX_VALUE);
        }
        if (tables.checkpoints() == null
                || (tables.checkpoints().isConsistent()
                        && where(TableReader::isCopying).findAny().isEmpty())) {
            for (TableReader reader : where(TableReader::isClosing).toList()) {
                reader.close(snapshot);
            }
        }
        copy();
        // A call carries no table's offset, and after a restart from an older one its rows would be sent after all.
        where(reader -> beats || (called && changed.contains(reader))).forEach(reader -> reader.beat(snapshot));
    }

    private void copy() throws SQLException {
        ChunkBudget budget = new ChunkBudget(chunkSize);
        for (TableReader reader : tables.copyTurns().order(where(TableReader::isCopying))) {
            if (budget.rows() > 0) {
                define(List.of(reader));
                tables.copyTurns().take(reader);
                reader.copy(snapshot, budget);
            }
        }
    }

    /** A table is looked at when the version first moves on. Until then they take turns, one per heartbeat. */
    private void findHiddenTruncates(boolean beats) throws SQLException {
        if (!snapshot.isolated()) {
            return;
        }
        List<TableReader> suspects = tables.survivorTurns().order(where(TableReader::couldHideTruncate));
        for (TableReader reader : suspects) {
            if (isOlder(reader) || (beats && reader == suspects.get(0))) {
                tables.survivorTurns().take(reader);
                reader.checkSurvivors(snapshot, catalogued(reader));
            }
        }
        List<TableReader> lost =
                suspects.stream().filter(reader -> !reader.hasStarted()).toList();
        lost.forEach(defined::remove);
        define(lost);
    }

    private Set<TableReader> changed() throws SQLException {
        Set<TableReader> changed = where(this::isOlder)
                .filter(TableReader::isLikelyChanged)
                .collect(Collectors.toCollection(HashSet::new));
        List<TableReader> candidates =
                where(reader -> isOlder(reader) && !changed.contains(reader)).toList();
        for (List<TableReader> group : SqlSession.inGroups(candidates, TableSql.TABLES_PER_QUERY)) {
            snapshot.session()
                    .forEach(
                            TableSql.changedTables(
                                    group.stream().map(TableReader::name).toList()),
                            group.stream()
                                    .map(reader -> reader.position().version())
                                    .toList(),
                            row -> changed.add(group.get(row.getInt(1))));
        }
        return changed;
    }

    /** Comes before any row of a table is read, so that none depends on modify_date having moved. */
    private void define(List<TableReader> readers) throws SQLException {
        List<TableReader> due = readers.stream().filter(defined::add).toList();
        Map<Integer, List<CatalogColumn>> columns =
                locator.columnsOf(due.stream().map(this::catalogued).toList());
        TopicNames topics = new TopicNames(
                tables.task().config().topicPrefix(),
                database.name(),
                due.stream().allMatch(TableReader::hasStarted)
                        ? List.of()
                        : new Catalog(snapshot.session()).allTables());
        for (TableReader reader : due) {
            List<CatalogColumn> found = columns.get(catalogued(reader).objectId());
            if (found == null) {
                throw new CatalogChangedException("The table " + reader.name() + " was dropped during a read");
            }
            reader.define(snapshot, catalogued(reader), found, topics);
        }
    }

    private boolean isOlder(TableReader reader) {
        return reader.position().version() < snapshot.now().version();
    }

    private CatalogTable catalogued(TableReader reader) {
        return requireNonNull(present.get(reader));
    }

    private Stream<TableReader> where(Predicate<TableReader> condition) {
        return present.keySet().stream().filter(condition);
    }
}
