package io.ctsync.sink.schema;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.model.Column;
import io.ctsync.common.model.Kind;
import io.ctsync.common.model.SqlType;
import io.ctsync.common.model.TableName;
import io.ctsync.common.model.Widening;
import io.ctsync.sink.dialect.Ddl;
import io.ctsync.sink.model.SourceTable;
import io.ctsync.sink.model.TargetColumn;
import io.ctsync.sink.state.ColumnLineage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Works out, without touching the database, how an existing table follows one definition of its source. */
final class SchemaEvolution {
    /** How a definition relates to the newest one that the destination has seen. */
    public enum Age {
        /** It may change the table. */
        CURRENT,
        /** It comes from a partition that is behind, and must not undo anything. */
        OUTDATED,
        /** It has no stamp: it may add columns, and nothing else. */
        UNKNOWN
    }

    private final TableName table;
    private final Ddl ddl;
    private final Function<Column, String> wantedName;
    private final Map<String, TargetColumn> existing = new LinkedHashMap<>();
    private final Map<Integer, ColumnLineage.Link> links = new TreeMap<>();

    /** The destination's name for each source column. */
    private final Map<Column, String> matched = new LinkedHashMap<>();

    /** By a destination column's name, that of its exact column. */
    private final Map<String, String> exact = new TreeMap<>();

    /** Whether a column is gone together with its exact column, as after someone ran the sink's renames by hand. */
    private final boolean lostExactPair;

    private final Map<String, String> renames = new HashMap<>();
    private final List<String> statements = new ArrayList<>();
    private boolean retypes;

    /** The ids of the source's columns that the sink was writing, and whose counterparts are gone. */
    private final Set<Integer> unlinked = new HashSet<>();

    private final List<String> lost = new ArrayList<>();

    SchemaEvolution(
            TableName table,
            List<TargetColumn> columns,
            List<ColumnLineage.Link> known,
            Map<String, String> exactColumns,
            Ddl ddl,
            Function<Column, String> wantedName) {
        this.table = table;
        this.ddl = ddl;
        this.wantedName = wantedName;
        columns.forEach(column -> existing.put(column.name(), column));
        known.stream().filter(link -> existing.containsKey(link.column())).forEach(link -> links.put(link.id(), link));
        known.stream()
                .filter(link -> !existing.containsKey(link.column()) && !link.dropped())
                .forEach(link -> unlinked.add(link.id()));
        lostExactPair = exactColumns.entrySet().stream().anyMatch(pair -> !existing.containsKey(pair.getKey()));
        exact.putAll(exactColumns);
        exact.entrySet()
                .removeIf(pair -> !existing.containsKey(pair.getKey()) || !existing.containsKey(pair.getValue()));
    }

    void follow(SourceTable source, Age age) {
        List<Column> columns = source.columns();
        columns.stream()
                .filter(column -> links.containsKey(column.id()))
                .forEach(column -> matched.put(column, link(column).column()));
        if (age != Age.OUTDATED) {
            rename(age == Age.CURRENT ? columns : List.of(), columns);
        }
        matchByName(columns, String::equals, age);
        matchByName(columns, String::equalsIgnoreCase, age);
        if (lostExactPair) {
            adoptExactColumns();
        }
        for (Column column : columns) {
            if (matched.containsKey(column)) {
                if (age == Age.CURRENT && links.containsKey(column.id())) {
                    alter(column);
                } else if (age == Age.OUTDATED
                        && column.nullable()
                        && links.containsKey(column.id())
                        && !link(column).nullable()) {
                    // The table was created from a later definition than this one.
                    targetOf(column)
                            .filter(target -> !target.generated() && !target.identity())
                            .ifPresent(target -> replace(target, target.allowingNull(true)));
                }
            } else if (column.isKey()) {
                throw new ConnectException("The table " + table + " has no column " + wantedName.apply(column)
                        + ", which is part of the key of " + source.origin()
                        + ". Add it, or name its counterpart in column.mapping.");
            } else if (age != Age.OUTDATED) {
                add(column);
            }
        }
        if (!source.keyOnly()) {
            relaxUnfed();
        }
    }

    public List<String> statements() {
        return statements;
    }

    /** The columns that someone has dropped, and that the statements add again, without their values. */
    List<String> lost() {
        return lost;
    }

    boolean retypes() {
        return retypes;
    }

    /** The columns that are renamed, from their old names to their new ones. */
    Map<String, String> renames() {
        return renames;
    }

    /** Whether a name passes from one column to another, so that the table wouldn't show if that had been done. */
    boolean reusesNames() {
        return renames.keySet().stream().anyMatch(existing::containsKey);
    }

    public Optional<TargetColumn> targetOf(Column column) {
        return Optional.ofNullable(matched.get(column)).map(existing::get);
    }

    Map<String, String> exactColumns() {
        return Map.copyOf(exact);
    }

    @Nullable
    TargetColumn exactColumnOf(TargetColumn column) {
        return existing.get(exact.get(column.name()));
    }

    /** Those that no source column feeds, and that would fail every insert. */
    public List<TargetColumn> blocking() {
        return existing.values().stream()
                .filter(column -> column.needsValue() && !matched.containsValue(column.name()))
                .toList();
    }

    List<ColumnLineage.Link> links() {
        Map<Integer, ColumnLineage.Link> all = new TreeMap<>(links);
        all.values().removeIf(link -> matched.containsValue(link.column()));
        all.replaceAll((id, link) -> link.asDropped());
        matched.forEach(
                (column, name) -> all.put(column.id(), ColumnLineage.Link.of(column, wantedName.apply(column), name)));
        all.remove(0);
        return List.copyOf(all.values());
    }

    /** @param columns those whose renames are followed, which is none without a stamp */
    private void rename(List<Column> columns, List<Column> all) {
        Map<String, String> moves = new LinkedHashMap<>();
        for (Column column : columns) {
            String wanted = wantedName.apply(column);
            boolean renamed = matched.containsKey(column)
                    && !link(column).wanted().equals(wanted)
                    && !link(column).column().equals(wanted);
            if (matched.containsKey(column) && !renamed) {
                continue;
            }
            // A dropped column keeps its data, and steps aside when its name is needed.
            links.values().stream()
                    .filter(link -> link.column().equalsIgnoreCase(wanted)
                            && columns.stream().noneMatch(other -> other.id() == link.id()))
                    .forEach(link -> moves.put(
                            link.column(), ddl.legalColumnName(shorten(link.column()) + "_dropped_" + link.id())));
            if (renamed
                    && existing.containsKey(wanted)
                    && !exact.containsValue(wanted)
                    && links.values().stream().noneMatch(link -> link.column().equals(wanted))) {
                throw new ConnectException(
                        "The column " + link(column).column() + " of " + table + " should now be named " + wanted
                                + ", but the table has a column of its own by that name. Rename that one, then restart the task.");
            } else if (renamed) {
                moves.put(link(column).column(), wanted);
            }
        }
        moveExactColumns(moves, all);
        move(moves);
    }

    /** An exact column follows its own column's name, and steps aside for a column of the source. */
    private void moveExactColumns(Map<String, String> moves, List<Column> columns) {
        Predicate<String> wanted = name -> columns.stream().map(wantedName).anyMatch(name::equalsIgnoreCase);
        exact.forEach((column, name) -> {
            if (moves.containsKey(column) || wanted.test(name)) {
                Predicate<String> vacated = other -> exact.entrySet().stream()
                        .anyMatch(pair -> pair.getValue().equals(other) && moves.containsKey(pair.getKey()));
                Stream<String> free = ExactColumns.namesFor(moves.getOrDefault(column, column), ddl)
                        .filter(other -> !wanted.test(other) && !moves.containsValue(other))
                        .filter(other -> !existing.containsKey(other) || vacated.test(other));
                moves.put(name, free.findFirst().orElseThrow());
            }
        });
    }

    private void adoptExactColumns() {
        matched.forEach((column, name) -> {
            TargetColumn beside =
                    existing.get(ExactColumns.namesFor(name, ddl).findFirst().orElseThrow());
            if (!links.containsKey(column.id())
                    && beside != null
                    && ExactColumns.suits(beside, ddl)
                    && !matched.containsValue(beside.name())) {
                exact.putIfAbsent(name, beside.name());
            }
        });
    }

    private void move(Map<String, String> moves) {
        // Names may have been swapped, so with several moves each goes by way of a free name.
        List<String> from = List.copyOf(moves.keySet());
        for (int i = 0; moves.size() > 1 && i < from.size(); i++) {
            statements.add(ddl.renameColumn(table, from.get(i), "ctsync_renaming_" + i));
        }
        for (int i = 0; i < from.size(); i++) {
            statements.add(ddl.renameColumn(
                    table,
                    moves.size() > 1 ? "ctsync_renaming_" + i : from.get(i),
                    requireNonNull(moves.get(from.get(i)))));
        }
        List<TargetColumn> after = existing.values().stream()
                .map(column -> column.named(moves.getOrDefault(column.name(), column.name())))
                .toList();
        existing.clear();
        after.forEach(column -> existing.put(column.name(), column));
        matched.replaceAll((column, name) -> moves.getOrDefault(name, name));
        links.replaceAll((id, link) -> link.renamed(moves));
        Map<String, String> before = Map.copyOf(exact);
        exact.clear();
        before.forEach((column, name) -> exact.put(moves.getOrDefault(column, column), moves.getOrDefault(name, name)));
        renames.putAll(moves);
    }

    private void matchByName(List<Column> columns, BiPredicate<String, String> same, Age age) {
        for (Column column : columns) {
            // To an outdated definition, a column that is linked to another id only happens to have the name.
            existing.keySet().stream()
                    .filter(name -> !matched.containsKey(column)
                            && same.test(name, wantedName.apply(column))
                            && !matched.containsValue(name)
                            && !exact.containsValue(name))
                    .filter(name -> age != Age.OUTDATED
                            || column.id() == 0
                            || links.values().stream()
                                    .noneMatch(link -> link.column().equals(name)))
                    .findFirst()
                    .ifPresent(name -> matched.put(column, name));
        }
    }

    private void add(Column column) {
        // Always nullable: the rows that exist get their values only as the source sends them again.
        TargetColumn added = ddl.columnFor(column, wantedName.apply(column)).allowingNull(true);
        statements.add(ddl.addColumn(table, added));
        existing.put(added.name(), added);
        matched.put(column, added.name());
        if (unlinked.contains(column.id())) {
            lost.add(added.name());
        }
    }

    private void alter(Column column) {
        ColumnLineage.Link before = link(column);
        TargetColumn current = targetOf(column).orElseThrow();
        if (current.generated()) {
            return;
        }
        TargetColumn next = current.allowingNull(current.nullable() || (column.nullable() && !before.nullable()));
        SqlType typeBefore = SqlType.parse(before.type(), before.collation());
        TargetColumn wanted = ddl.columnFor(column, current.name()).allowingNull(next.nullable());
        if (!typeBefore.equals(column.type()) && !wanted.declaration().equals(current.declaration())) {
            boolean mirrored = ddl.columnFor(
                            new Column(column.id(), column.name(), typeBefore, true, column.keyOrdinal()),
                            current.name())
                    .declaration()
                    .equals(current.declaration());
            boolean roomy = Widening.keepsValues(wanted.type(), current.type())
                    || (isNumber(current.type()) && Widening.holds(current.type(), wanted.type()));
            // PostgreSQL's bpchar holds any text as it is, and a cast from it would strip the padding.
            boolean unboundedChar = current.type().kind() == Kind.NCHAR
                    && current.type().size() == SqlType.MAX
                    && wanted.type().family() == Kind.Family.TEXT;
            if (unboundedChar) {
                replace(current, next);
                return;
            }
            if ((mirrored || !roomy) && Widening.holds(wanted.type(), current.type())) {
                next = wanted;
            } else if (!roomy) {
                throw new ConnectException("The source changed " + column.name() + " from " + typeBefore + " to "
                        + column.type() + ", which could alter the values in " + table
                        + ", so the sink leaves that to you. Run: " + ddl.alterColumn(table, current, wanted)
                        + "; then restart the task.");
            }
        }
        replace(current, next);
    }

    /** A column that the source dropped, or didn't have yet, gets no value. */
    private void relaxUnfed() {
        for (TargetColumn column : blocking()) {
            if (links.values().stream().anyMatch(link -> link.column().equals(column.name()))) {
                replace(column, column.allowingNull(true));
            }
        }
    }

    private void replace(TargetColumn current, TargetColumn next) {
        if (!next.equals(current)) {
            retypes |= !next.declaration().equals(current.declaration());
            statements.add(ddl.alterColumn(table, current, next));
            existing.put(next.name(), next);
        }
    }

    private static boolean isNumber(SqlType type) {
        return type.family() == Kind.Family.DECIMAL || type.family() == Kind.Family.FLOAT;
    }

    private ColumnLineage.Link link(Column column) {
        return requireNonNull(links.get(column.id()));
    }

    /** Leaves room for a suffix within SQL Server's 128 characters. */
    private static String shorten(String name) {
        return name.substring(0, name.offsetByCodePoints(0, Math.min(50, name.codePointCount(0, name.length()))));
    }
}
