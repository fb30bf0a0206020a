package io.ctsync.cli.input;

import static java.util.stream.Collectors.joining;

import io.ctsync.cli.support.Failure;
import io.ctsync.common.config.NamePattern;
import io.ctsync.common.sqlserver.Tsql;
import io.ctsync.source.inspect.InspectedTable;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the tables that a command's arguments name. */
public final class TableArguments {
    private static final int MAX_LISTED = 20;

    private TableArguments() {}

    /** The replicated tables that these names or patterns stand for, or all of them if there is none. */
    public static List<InspectedTable> resolve(List<InspectedTable> tracked, List<String> names) {
        if (tracked.isEmpty()) {
            throw Failure.noAnswer("The config selects no tracked table. Run ctsync check for the fix.");
        }
        return names.isEmpty()
                ? tracked
                : names.stream()
                        .flatMap(name -> named(tracked, name.strip()).stream())
                        .distinct()
                        .toList();
    }

    private static List<InspectedTable> named(List<InspectedTable> tables, String name) {
        for (Predicate<String> same : List.<Predicate<String>>of(name::equals, name::equalsIgnoreCase)) {
            List<InspectedTable> found = tables.stream()
                    .filter(table -> Stream.of(
                                    table.name().toString(),
                                    Tsql.quote(table.name()),
                                    table.name().table())
                            .anyMatch(same))
                    .toList();
            if (found.size() == 1) {
                return found;
            } else if (found.size() > 1) {
                throw Failure.badInput(name + " could be any of these, so write one of them: " + list(found));
            }
        }
        NamePattern pattern = new NamePattern("TABLE", name);
        List<InspectedTable> matches = tables.stream()
                .filter(table -> pattern.matches(table.name().toString()))
                .toList();
        if (matches.isEmpty()) {
            throw Failure.badInput(
                    "The source replicates no table named " + name + ". Its tables are: " + list(tables));
        }
        return matches;
    }

    private static String list(List<InspectedTable> tables) {
        return tables.stream()
                        .limit(MAX_LISTED)
                        .map(table -> Tsql.quote(table.name()))
                        .collect(joining(", "))
                + (tables.size() > MAX_LISTED ? ", ..." : "");
    }
}
