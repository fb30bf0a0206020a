package io.ctsync.cli.input;

import static java.util.stream.Collectors.joining;

import io.ctsync.cli.support.Failure;
import io.ctsync.common.sqlserver.Tsql;
import io.ctsync.source.inspect.InspectedTable;
import io.ctsync.source.inspect.SourceInspector;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the tables that a command's arguments name. */
public final class TableArguments {
    private static final int MAX_LISTED = 20;

    private TableArguments() {}

    /** The replicated tables with these names, or all of them if there is no name. */
    public static List<InspectedTable> resolve(SourceInspector source, List<String> names) {
        List<InspectedTable> tracked =
                source.tables().stream().filter(InspectedTable::isTracked).toList();
        if (tracked.isEmpty()) {
            throw Failure.noAnswer(
                    "The config selects no tracked table of " + source.database() + ". Run ctsync check for the fix.");
        }
        return names.isEmpty()
                ? tracked
                : names.stream()
                        .map(name -> named(tracked, name.strip()))
                        .distinct()
                        .toList();
    }

    private static InspectedTable named(List<InspectedTable> tables, String name) {
        for (Predicate<String> same : List.<Predicate<String>>of(name::equals, name::equalsIgnoreCase)) {
            List<InspectedTable> found = tables.stream()
                    .filter(table -> Stream.of(
                                    table.name().toString(),
                                    Tsql.quote(table.name()),
                                    table.name().table())
                            .anyMatch(same))
                    .toList();
            if (found.size() == 1) {
                return found.get(0);
            } else if (found.size() > 1) {
                throw Failure.badInput(name + " could be any of these, so write one of them: " + list(found));
            }
        }
        throw Failure.badInput("The source replicates no table named " + name + ". Its tables are: " + list(tables));
    }

    private static String list(List<InspectedTable> tables) {
        return tables.stream()
                        .limit(MAX_LISTED)
                        .map(table -> Tsql.quote(table.name()))
                        .collect(joining(", "))
                + (tables.size() > MAX_LISTED ? ", ..." : "");
    }
}
