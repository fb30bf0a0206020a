package io.ctsync.sink.schema;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.SqlType;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.config.Naming;
import io.ctsync.sink.config.ProcedureNames;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.dialect.Dialect;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.model.Procedure;
import io.ctsync.sink.model.SourceTable;
import io.ctsync.sink.model.TargetColumn;
import io.ctsync.sink.model.WriteMode;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Matches a source table's columns with the parameters of the procedures that take its rows. It only reads. */
public final class ProcedureBinder {
    private static final String ADVICE =
            "Change the procedure, or name the column's counterpart in " + SinkConfig.COLUMN_MAPPING + ".";

    private final ProcedureFinder finder;
    private final ProcedureNames names;
    private final Naming naming;
    private final @Nullable ZoneId zone;

    public ProcedureBinder(Dialect dialect, SinkConfig config) {
        this.finder = new ProcedureFinder(dialect, config);
        this.names = config.procedureNames();
        this.naming = config.naming();
        this.zone = config.sourceZone();
    }

    /** Empty for a table that the sink writes itself. Otherwise the upsert procedure stands where the table would. */
    public Optional<Binding> bind(SourceTable source) throws SQLException {
        TableName table = source.origin().name();
        Optional<TableName> upsertName = names.upsertOf(table);
        if (upsertName.isEmpty()) {
            return Optional.empty();
        }
        Procedure upsert = finder.find(upsertName.get());
        List<Column> key = Column.keyOf(source.columns());
        List<Binding.Bound> bound = Column.keyFirst(source.columns()).stream()
                .map(column -> Binding.Bound.of(
                        source.columns().indexOf(column),
                        column,
                        upsert.name(),
                        parameter(upsert, source, column),
                        zone))
                .toList();
        if (!source.keyOnly()) {
            upsert.requireComplete(bound.stream().map(Binding.Bound::target).toList(), table.toString(), ADVICE);
        }
        Optional<TableName> deleteName = names.deleteOf(table);
        Procedure delete = deleteName.isEmpty() ? null : finder.find(deleteName.get());
        WriteMode mode = new WriteMode.ThroughProcedures(
                upsert, delete, delete == null ? List.of() : deleteKey(delete, source, bound.subList(0, key.size())));
        return Optional.of(new Binding(source.origin(), upsert.name(), 0, bound, key.size(), mode));
    }

    private List<TargetColumn> deleteKey(Procedure delete, SourceTable source, List<Binding.Bound> key) {
        List<TargetColumn> parameters = new ArrayList<>();
        for (Binding.Bound column : key) {
            TargetColumn parameter = parameter(delete, source, column.source());
            // A key is staged once for both, and a narrower parameter would clip it silently.
            if (!parameter.declaration().equals(column.target().declaration())) {
                throw new ConnectException("The parameter " + parameter.name() + " of the procedure " + delete.name()
                        + " is " + parameter.declaration() + ", and that of the upsert procedure is "
                        + column.target().declaration() + ". Give both the same type.");
            }
            parameters.add(parameter);
        }
        delete.requireComplete(parameters, "the key of " + source.origin().name(), ADVICE);
        return parameters;
    }

    private TargetColumn parameter(Procedure procedure, SourceTable source, Column column) {
        String name = naming.column(source.origin(), column.name());
        return procedure
                .parameter(name)
                .map(parameter -> column.isKey() ? comparedLike(column, parameter) : parameter)
                .orElseThrow(() -> new ConnectException("The procedure " + procedure.name() + " has no parameter "
                        + name + " for that column of " + source.origin().name() + ". " + ADVICE));
    }

    /** A parameter has no collation of its own, and staged keys must match as they do at the source. */
    private static TargetColumn comparedLike(Column column, TargetColumn parameter) {
        SqlType type = parameter.type();
        if (type.collation() == null
                || column.type().collation() == null
                || type.kind().usesCodePage()) {
            return parameter;
        }
        SqlType collated = SqlType.of(type.kind(), type.size(), 0, column.type().collation());
        return TargetColumn.plain(parameter.name(), collated, parameter.declaration(), true);
    }
}
