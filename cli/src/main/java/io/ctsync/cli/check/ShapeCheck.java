package io.ctsync.cli.check;

import io.ctsync.common.model.TableName;
import io.ctsync.common.model.Widening;
import io.ctsync.sink.dialect.Ddl;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.model.TargetColumn;
import io.ctsync.sink.schema.TablePlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Whether a table that exists at the destination can take every row of its source. */
record ShapeCheck(Ddl ddl, TablePlan plan) {
    List<Finding> run(List<String> primaryKey) {
        Binding binding = plan.binding();
        TableName table = binding.table();
        List<Finding> findings = new ArrayList<>();
        for (TargetColumn column : plan.blocking()) {
            findings.add(Finding.problem(
                    table,
                    "The column " + column.name()
                            + " allows no NULL and has no default, and nothing feeds it. Name its counterpart in column.mapping, or allow NULL, as the script does.",
                    List.of(ddl.alterColumn(table, column, column.allowingNull(true)) + ";")));
        }
        binding.columns().forEach(column -> checkColumn(table, column).ifPresent(findings::add));
        List<String> key =
                binding.key().stream().map(column -> column.target().name()).toList();
        // Pending statements may rename a key column.
        if (plan.statements().isEmpty() && !Set.copyOf(key).equals(Set.copyOf(primaryKey))) {
            findings.add(Finding.warning(
                    table,
                    "Its primary key isn't the source's (" + String.join(", ", key)
                            + "). Another key may refuse rows, and without an index on these columns every batch scans the table.",
                    List.of()));
        }
        return findings;
    }

    private Optional<Finding> checkColumn(TableName table, Binding.Bound column) {
        TargetColumn target = column.target();
        TargetColumn wanted = ddl.columnFor(column.source(), target.name());
        boolean narrow = !Widening.holds(target.type(), wanted.type())
                && !Widening.holds(target.type(), column.source().type());
        boolean refusesNull = wanted.nullable() && !target.nullable();
        if (!narrow && !refusesNull) {
            return Optional.empty();
        }
        TargetColumn next = (narrow ? wanted : target).allowingNull(target.nullable() || refusesNull);
        boolean safe = !column.source().isKey() && Widening.holds(next.type(), target.type());
        return Optional.of(Finding.warning(
                table,
                "The column " + ddl.define(target) + " can't hold every value of the source's "
                        + column.source().type() + (refusesNull ? " NULL" : "")
                        + ". The sink stops at the first that doesn't fit.",
                safe ? List.of(ddl.alterColumn(table, target, next) + ";") : List.of()));
    }
}
