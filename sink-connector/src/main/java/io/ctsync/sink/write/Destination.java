package io.ctsync.sink.write;

import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.monitor.LogThrottle;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.connection.Dialects;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.metrics.SinkMetrics;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.model.BoundChange;
import io.ctsync.sink.model.Change;
import io.ctsync.sink.model.RecordShape;
import io.ctsync.sink.schema.DestinationTables;
import io.ctsync.sink.schema.ProcedureFinder;
import io.ctsync.sink.state.Feed;
import io.ctsync.sink.state.LineageStore;
import io.ctsync.sink.state.OffsetStore;
import io.ctsync.sink.state.StateTables;
import io.ctsync.sink.state.SyncLog;
import io.ctsync.sink.state.UnitOfWork;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One connection to the destination, and all that works through it. */
public record Destination(
        SinkConfig config,
        Dialect dialect,
        UnitOfWork work,
        StateTables state,
        OffsetStore offsets,
        LineageStore links,
        DestinationTables destinationTables,
        Copies copies,
        SyncLog log,
        SinkMetrics metrics,
        LogThrottle logThrottle) {
    public static Destination open(SinkConfig config, SinkMetrics metrics, LogThrottle logThrottle)
            throws SQLException {
        Dialect dialect = Dialects.connect(config, Endpoint.LOGIN_SECONDS);
        try {
            new ProcedureFinder(dialect, config).requireAll();
            StateTables state = new StateTables(dialect, config.stateSchema());
            UnitOfWork work = new UnitOfWork(dialect);
            work.run(() -> {
                if (state.exist()) {
                    state.ensure();
                }
            });
            LineageStore links = new LineageStore(dialect, config.stateSchema());
            SyncLog log = new SyncLog(dialect, config, metrics::committed);
            return new Destination(
                    config,
                    dialect,
                    work,
                    state,
                    new OffsetStore(dialect, config.stateSchema(), config.name()),
                    links,
                    new DestinationTables(dialect, config, work, state, links),
                    new Copies(dialect, config, log),
                    log,
                    metrics,
                    logThrottle);
        } catch (SQLException | RuntimeException e) {
            dialect.close();
            throw e;
        }
    }

    /** Brings the tables in line with these changes. One is left out only if it deletes from a table that doesn't exist. */
    public List<BoundChange> route(List<Change> changes) throws SQLException {
        List<BoundChange> routed = bind(changes);
        while (dialect.addsExactColumns() && addExactColumn(routed)) {
            routed = bind(changes);
        }
        return routed;
    }

    /** Returns whether some value needed one. */
    private boolean addExactColumn(List<BoundChange> changes) throws SQLException {
        for (BoundChange routed : changes) {
            @Nullable Object[] values = routed.change().values();
            if (values.length > 0 && routed.binding().delegation() == null) {
                for (Binding.Bound column : routed.binding().columns()) {
                    Object value = values[column.index()];
                    if (value != null && column.exact() == null && dialect.alters(value, column)) {
                        destinationTables.addExactColumn(routed.binding(), column);
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private List<BoundChange> bind(List<Change> changes) throws SQLException {
        // Neighbours mostly have the same shape, and comparing shapes by value costs more than applying a row.
        List<RecordShape> shapes = new ArrayList<>(changes.size());
        Set<RecordShape> distinct = new LinkedHashSet<>();
        RecordShape last = null;
        for (Change change : changes) {
            if (last == null || !last.isOf(change)) {
                last = RecordShape.of(change);
                distinct.add(last);
            }
            shapes.add(last);
        }
        Map<RecordShape, Binding> bindings = destinationTables.bind(distinct);
        List<BoundChange> routed = new ArrayList<>(changes.size());
        Binding binding = null;
        for (int i = 0; i < changes.size(); i++) {
            binding = i > 0 && shapes.get(i) == shapes.get(i - 1) ? binding : bindings.get(shapes.get(i));
            if (binding != null) {
                routed.add(new BoundChange(changes.get(i), binding));
            }
        }
        return routed;
    }

    /** Sorts the rows by table, in the order of the tables' names, so that tasks take their locks in the same order. */
    public List<TableChanges> byTable(List<BoundChange> changes) {
        boolean deletes = config.getBoolean(SinkConfig.DELETE_ENABLED);
        Map<Feed, TableChanges> tables = new LinkedHashMap<>();
        Map<Binding, TableChanges> byBinding = new IdentityHashMap<>();
        for (BoundChange routed : changes) {
            Change.Action action = routed.change().action();
            if (action != Change.Action.DEFINE && (action != Change.Action.DELETE || deletes)) {
                byBinding
                        .computeIfAbsent(
                                routed.binding(),
                                binding -> tables.computeIfAbsent(
                                        Feed.of(binding), feed -> new TableChanges(feed.table(), dialect)))
                        .add(routed.binding(), routed.change());
            }
        }
        return tables.values().stream()
                .sorted(Comparator.comparing(TableChanges::table))
                .toList();
    }
}
