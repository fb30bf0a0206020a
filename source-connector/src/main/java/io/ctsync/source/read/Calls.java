package io.ctsync.source.read;

import io.ctsync.common.config.NamePattern;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.TableName;
import io.ctsync.common.monitor.Once;
import io.ctsync.common.record.Notice;
import io.ctsync.source.call.Announcement;
import io.ctsync.source.call.CallLog;
import io.ctsync.source.call.Obstacle;
import io.ctsync.source.catalog.Catalog;
import io.ctsync.source.catalog.CatalogTable;
import io.ctsync.source.sql.CallSql;
import io.ctsync.source.sql.TableSql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a procedure's call in place of its rows, where the destination is certain to be in the state that it started from. */
final class Calls {
    private static final Logger LOG = LoggerFactory.getLogger(Calls.class);
    /** Bounds a cycle's memory and its length. The calls after these go as rows. */
    private static final int MOST_PER_CYCLE = 1000;

    private final TaskScope task;
    private final Publisher publisher;
    private final Once once = new Once();
    /** The calls up to this version have been sent or counted. */
    private @Nullable Long judged;

    Calls(TaskScope task, Publisher publisher) {
        this.task = task;
        this.publisher = publisher;
    }

    /**
     * Comes before the cycle's rows. Every table moves to the version of the last call that it sends.
     *
     * @return whether it sent any
     */
    boolean send(Snapshot snapshot, Map<TableReader, CatalogTable> tables) throws SQLException {
        long upto = snapshot.now().version();
        long since = judged != null
                ? judged
                : tables.keySet().stream()
                        .mapToLong(table -> table.position().version())
                        .min()
                        .orElse(upto);
        CallLog log = new CallLog(snapshot.session());
        List<Announcement> chain = new ArrayList<>();
        Map<Obstacle, Long> refused = new EnumMap<>(Obstacle.class);
        if (since < upto) {
            log.forEach(
                    since,
                    upto,
                    call -> call.obstacle(startOfNext(chain))
                            .ifPresentOrElse(
                                    obstacle -> refused.merge(obstacle, 1L, Long::sum), () -> chain.add(call)));
        }
        boolean sent = false;
        for (int i = 0; i < chain.size(); i++) {
            Notice.Call call = log.read(chain.get(i));
            Optional<Obstacle> obstacle = obstacleAmongTables(snapshot, tables, call);
            if (obstacle.isPresent()) {
                refused.merge(obstacle.get(), 1L, Long::sum);
                refused.merge(Obstacle.NO_CHECKPOINT_AT_ENTRY, chain.size() - i - 1L, Long::sum);
                break;
            }
            long version = chain.get(i).version();
            publisher.call(call, version, snapshot.now());
            tables.keySet().forEach(table -> table.passOver(version));
            task.metrics().streaming().callSent();
            judged = version;
            sent = true;
        }
        refused.forEach(this::count);
        judged = upto;
        return sent;
    }

    private long startOfNext(List<Announcement> chain) {
        return chain.isEmpty()
                ? publisher.checkpointed()
                : chain.size() < MOST_PER_CYCLE ? chain.get(chain.size() - 1).version() : Publisher.NO_VERSION;
    }

    private Optional<Obstacle> obstacleAmongTables(
            Snapshot snapshot, Map<TableReader, CatalogTable> tables, Notice.Call call) throws SQLException {
        if (!publisher.hasAnnounced(tables)) {
            return Optional.of(Obstacle.DEFINITION_CHANGED);
        }
        List<CatalogTable> all = new Catalog(snapshot.session()).allTables();
        List<TableName> replicated = all.stream()
                .filter(table -> table.tracked() && task.selection().includes(table.name()))
                .map(CatalogTable::name)
                .toList();
        List<NamePattern> patterns = task.config().tablesOfCall(call.procedure());
        Set<TableName> involved = new HashSet<>(patterns.isEmpty() ? replicated : List.of());
        for (NamePattern pattern : patterns) {
            List<TableName> matches = all.stream()
                    .map(CatalogTable::name)
                    .filter(name -> pattern.matches(name.toString()) && !CallSql.isOwnTable(name))
                    .toList();
            if (matches.isEmpty()) {
                return Optional.of(Obstacle.OTHER_TABLE);
            }
            involved.addAll(matches);
        }
        List<TableReader> readers = tables.keySet().stream()
                .filter(table -> involved.contains(table.name()))
                .toList();
        if (readers.size() < involved.size()) {
            return Optional.of(Obstacle.OTHER_TABLE);
        } else if (readers.stream()
                .anyMatch(table -> !table.isCopied() || publisher.announcedAsCopying(table.name()))) {
            return Optional.of(Obstacle.COPYING);
        } else if (readers.stream().anyMatch(TableReader::isFiltered)) {
            return Optional.of(Obstacle.FILTERED);
        }

        // The sink's tables keep generated values as plain ones, which the procedure wouldn't renew.
        Set<TableName> generating = readers.stream()
                .filter(TableReader::hasGeneratedColumn)
                .map(TableReader::name)
                .collect(Collectors.toSet());
        List<TableName> written = writtenBy(
                snapshot,
                call,
                replicated.stream()
                        .filter(name -> generating.contains(name) || !involved.contains(name))
                        .toList());
        return written.isEmpty()
                ? Optional.empty()
                : Optional.of(generating.containsAll(written) ? Obstacle.GENERATED_COLUMN : Obstacle.OTHER_TABLE);
    }

    /** A later change can hide a write, but then it sends that row. */
    private static List<TableName> writtenBy(Snapshot snapshot, Notice.Call call, List<TableName> tables)
            throws SQLException {
        List<TableName> written = new ArrayList<>();
        for (List<TableName> group : SqlSession.inGroups(tables, TableSql.TABLES_PER_QUERY)) {
            snapshot.session()
                    .forEach(
                            TableSql.tablesChangedAt(group),
                            group.stream()
                                    .flatMap(table -> Stream.of(call.entryVersion(), call.entryVersion() + 1))
                                    .toList(),
                            row -> written.add(group.get(row.getInt(1))));
        }
        return written;
    }

    private void count(Obstacle obstacle, long calls) {
        task.metrics().streaming().callsSentAsRows(obstacle, calls);
        if (calls > 0 && once.isNews(obstacle)) {
            LOG.info("The rows of a procedure's call are sent in its place, because of {}.", obstacle);
        }
    }
}
