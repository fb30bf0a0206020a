package io.ctsync.sink.dialect;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A view, index or constraint that keeps a column or a primary key from changing.
 *
 * @param description its kind and name, as messages show them
 * @param create null for a foreign key, which can't return until both of its ends have changed
 */
public record Dependent(
        String description, String drop, @Nullable String create) {
    /** @param dependents in the order in which they can be dropped */
    public static List<String> around(List<Dependent> dependents, List<String> statements) {
        List<String> all = new ArrayList<>(statements);
        for (int i = dependents.size() - 1; i >= 0; i--) {
            all.add(0, dependents.get(i).drop());
            Optional.ofNullable(dependents.get(i).create()).ifPresent(all::add);
        }
        return all;
    }

    /** A sentence with a space before it, or nothing if there are none. */
    public static String sentence(List<Dependent> dependents) {
        if (dependents.isEmpty()) {
            return "";
        }
        boolean staysOff = dependents.stream().anyMatch(dependent -> dependent.create() == null);
        return dependents.stream().map(Dependent::description).collect(joining(" and the ", " The ", " must make way"))
                + (staysOff ? ", and a foreign key can return only once both its ends have changed." : ".");
    }
}
