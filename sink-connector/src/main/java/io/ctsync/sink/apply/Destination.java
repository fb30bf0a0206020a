package io.ctsync.sink.apply;

import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.monitor.Once;
import io.ctsync.sink.SinkConfig;
import io.ctsync.sink.SinkMetrics;
import io.ctsync.sink.connection.Dialects;
import io.ctsync.sink.copy.Copies;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.procedure.ProcedureFinder;
import io.ctsync.sink.record.Change;
import io.ctsync.sink.schema.Binding;
import io.ctsync.sink.schema.TableKeeper;
import io.ctsync.sink.state.Feed;
import io.ctsync.sink.state.LinkStore;
import io.ctsync.sink.state.OffsetStore;
import io.ctsync.sink.state.StateTables;
import io.ctsync.sink.state.SyncLog;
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
        StateTables state,
        OffsetStore offsets,
        LinkStore links,
        TableKeeper keeper,
        Copies copies,
        SyncLog log,
        SinkMetrics metrics,
        Once once) {
    static Destination open(SinkConfig config, SinkMetrics metrics, Once once) throws SQLException {
        Dialect dialect = Dialects.connect(config, Endpoint.LOGIN_SECONDS);
        try {
            new ProcedureFinder(dialect, config).requireAll();
            StateTables state = new StateTables(dialect, config.stateSchema());
            if (state.exist()) {
                state.ensure();
            }
            dialect.commit();
            LinkStore links = new LinkStore(dialect, config.stateSchema());
            SyncLog log = new SyncLog(dialect, config, metrics::committed);
            return new Destination(
                    config,
                    dialect,
                    state,
                    new OffsetStore(dialect, config.stateSchema(), config.name()),
                    links,
                    new TableKeeper(dialect, config, state, links),
                    new Copies(dialect, config, log),
                    log,
                    metrics,
                    once);
        } catch (SQLException | RuntimeException e) {
            dialect.close();
            throw e;
        }
    }

    /** Brings the tables in line with these changes. One is left out only if it deletes from a table that doesn't exist. */
    public List<Routed> route(List<Change> changes) throws SQLException {
        List<Routed> routed = bind(changes);
        while (dialect.addsExactColumns() && addExactColumn(routed)) {
            routed = bind(changes);
        }
        return routed;
    }

    /** Returns whether some value needed one. */
    private boolean addExactColumn(List<Routed> changes) throws SQLException {
        for (Routed routed : changes) {
            @Nullable Object[] values = routed.change().values();
            if (values.length > 0 && routed.binding().delegation() == null) {
                for (Binding.Bound column : routed.binding().columns()) {
                    Object value = values[column.index()];
                    if (value != null && column.exact() == null && dialect.alters(value, column)) {
                        keeper.addExactColumn(routed.binding(), column);
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private List<Routed> bind(List<Change> changes) throws SQLException {
        // Neighbours mostly have the same shape, and comparing shapes by value costs more than applying a row.
        List<TableKeeper.Shape> shapes = new ArrayList<>(changes.size());
        Set<TableKeeper.Shape> distinct = new LinkedHashSet<>();
        TableKeeper.Shape last = null;
        for (Change change : changes) {
            if (last == null || !last.isOf(change)) {
                last = TableKeeper.Shape.of(change);
                distinct.add(last);
            }
            shapes.add(last);
        }
        Map<TableKeeper.Shape, Binding> bindings = keeper.bind(distinct);
        List<Routed> routed = new ArrayList<>(changes.size());
        Binding binding = null;
        for (int i = 0; i < changes.size(); i++) {
            binding = i > 0 && shapes.get(i) == shapes.get(i - 1) ? binding : bindings.get(shapes.get(i));
            if (binding != null) {
                routed.add(new Routed(changes.get(i), binding));
            }
        }
        return routed;
    }

    /** Sorts the rows by table, in the order of the tables' names, so that tasks take their locks in the same order. */
    public List<TableChanges> byTable(List<Routed> changes) {
        boolean deletes = config.getBoolean(SinkConfig.DELETE_ENABLED);
        Map<Feed, TableChanges> tables = new LinkedHashMap<>();
        Map<Binding, TableChanges> byBinding = new IdentityHashMap<>();
        for (Routed routed : changes) {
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
