package io.ctsync.testkit.emulator.statement;

import io.ctsync.testkit.emulator.api.Output.Command;
import io.ctsync.testkit.emulator.api.ResultColumn;
import io.ctsync.testkit.emulator.api.SqlError;
import io.ctsync.testkit.emulator.catalog.Column;
import io.ctsync.testkit.emulator.catalog.Table;
import io.ctsync.testkit.emulator.query.Context;
import io.ctsync.testkit.emulator.query.Plan;
import io.ctsync.testkit.emulator.query.Planner;
import io.ctsync.testkit.emulator.query.Scalar;
import io.ctsync.testkit.emulator.query.Scalars;
import io.ctsync.testkit.emulator.query.TargetRows;
import io.ctsync.testkit.emulator.sql.Expr;
import io.ctsync.testkit.emulator.sql.Query;
import io.ctsync.testkit.emulator.sql.Statement;
import io.ctsync.testkit.emulator.types.Types;
import io.ctsync.testkit.emulator.types.Unsupported;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs SELECT, UPDATE and DELETE, and hands INSERT on. */
public final class DataStatements {
    private final Context context;
    private final byte @Nullable [] tag;

    private DataStatements(Context context, byte @Nullable [] tag) {
        this.context = context;
        this.tag = tag;
    }

    public static Result run(Context context, Statement.Data statement) {
        if (statement instanceof Statement.Tagged tagged) {
            return new DataStatements(context, (byte[]) context.evaluate(tagged.context(), Types.varbinary(128)))
                    .dispatch(tagged.statement());
        }
        return new DataStatements(context, null).dispatch(statement);
    }

    private Result dispatch(Statement.Data statement) {
        if (statement instanceof Statement.Select select) {
            return select(select.query());
        } else if (context.frame().isOn("FMTONLY")) {
            return Result.NONE;
        } else if (statement instanceof Statement.Insert insert) {
            return new Inserts(context, context.table(insert.table()), tag).insert(insert.columns(), insert.rows());
        } else if (statement instanceof Statement.Update update) {
            return update(update);
        } else if (statement instanceof Statement.Delete delete) {
            TargetRows target = new TargetRows(context, delete.target());
            context.rights(target.table()).require("DELETE", target.table());
            List<Object[]> rows = target.read(List.of());
            new RowWriter(context, target.table(), tag).delete(rows);
            return Result.of(Command.DELETE, rows.size());
        }
        throw Unsupported.feature("this statement after WITH");
    }

    private Result select(Query query) {
        Plan plan = Planner.plan(context, query, null);
        Query.Select first = firstSelect(query);
        List<Object[]> rows = plan.run(context);
        if (first.into() != null) {
            Table table = new TableStatements(context).createLike(first.into(), plan.outputs());
            new RowWriter(context, table, tag).insert(rows, true);
            return Result.of(Command.INSERT, rows.size());
        }
        if (first.items().get(0).variable() != null) {
            for (int i = 0; i < first.items().size() && !rows.isEmpty(); i++) {
                String variable = first.items().get(i).variable();
                if (variable == null) {
                    throw new SqlError(
                            141,
                            15,
                            "A SELECT statement that assigns a value to a variable must not be combined with data-retrieval operations.");
                }
                context.frame()
                        .assign(
                                variable,
                                rows.get(rows.size() - 1)[i],
                                plan.types().get(i));
            }
            return Result.of(Command.SELECT, rows.size());
        }
        long limit = context.frame().number("ROWCOUNT", 0);
        List<Object[]> sent = limit > 0 && limit < rows.size() ? rows.subList(0, (int) limit) : rows;
        return new Result(
                Command.SELECT,
                sent.size(),
                plan.outputs().stream().map(DataStatements::describe).toList(),
                sent);
    }

    private static Query.Select firstSelect(Query query) {
        if (query instanceof Query.Ordered ordered) {
            return firstSelect(ordered.query());
        }
        return query instanceof Query.Combined combined ? firstSelect(combined.left()) : (Query.Select) query;
    }

    private static ResultColumn describe(Plan.Output output) {
        Scalar value = output.value();
        Column column = value instanceof Scalar.Field field ? field.definition() : null;
        return new ResultColumn(
                output.name(),
                value.type(),
                Scalars.isNullable(value),
                column != null && column.identity() != null,
                column != null && column.formula() != null);
    }

    private Result update(Statement.Update statement) {
        TargetRows target = new TargetRows(context, statement.target());
        Table table = target.table();
        List<Column> columns = Inserts.distinctColumns(
                table,
                statement.assignments().stream()
                        .map(Statement.Assignment::column)
                        .toList());
        List<Scalar> values = new ArrayList<>();
        for (Statement.Assignment assignment : statement.assignments()) {
            Column column = columns.get(values.size());
            context.rights(table).require("UPDATE", table, column);
            RowRules.requireWritable(table, column, false);
            values.add(
                    assignment.value() instanceof Expr.Default
                            ? Scalar.NULL
                            : target.binder().value(assignment.value()));
            RowRules.requireAssignable(values.get(values.size() - 1), column);
        }
        RowWriter writer = new RowWriter(context, table, tag);
        int width = table.columns().size();
        List<RowWriter.Update> updates = new ArrayList<>();
        for (Object[] row : target.read(values)) {
            Object[] after = Arrays.copyOf(row, width);
            for (int i = 0; i < columns.size(); i++) {
                after[table.position(columns.get(i).id())] =
                        statement.assignments().get(i).value() instanceof Expr.Default
                                ? writer.rules().initialValue(columns.get(i))
                                : writer.rules()
                                        .convert(
                                                row[width + 1 + i],
                                                values.get(i).type(),
                                                columns.get(i));
            }
            updates.add(new RowWriter.Update(row, after));
        }
        writer.update(updates, columns.stream().map(Column::id).collect(Collectors.toSet()));
        return Result.of(Command.UPDATE, updates.size());
    }
}
