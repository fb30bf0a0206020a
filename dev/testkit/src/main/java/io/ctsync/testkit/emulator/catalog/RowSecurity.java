package io.ctsync.testkit.emulator.catalog;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.sql.Expr;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A database's security policies and their predicate functions, by object id. Uncommitted ones are included. */
public final class RowSecurity {
    /** An object in a schema's namespace. */
    public interface Member {
        int id();

        int schemaId();

        String name();
    }

    public record Predicate(int id, int schemaId, String name, List<Parameter> parameters, Expr condition)
            implements Member {}

    public record Parameter(String name, DataType type) {}

    public record Policy(int id, int schemaId, String name, List<Filter> filters, boolean enabled) implements Member {}

    /** The columns are the predicate's arguments. */
    public record Filter(int tableId, Predicate predicate, List<Integer> columns) {}

    private final Map<Integer, Predicate> predicates = new TreeMap<>();
    private final Map<Integer, Policy> policies = new TreeMap<>();

    public Map<Integer, Predicate> predicates() {
        return predicates;
    }

    public Map<Integer, Policy> policies() {
        return policies;
    }

    public Stream<Member> members() {
        return Stream.concat(predicates.values().stream(), policies.values().stream());
    }

    /** Those of disabled policies too, since they still bind their tables and functions. */
    public Stream<Filter> filters() {
        return policies.values().stream().flatMap(policy -> policy.filters().stream());
    }

    public Optional<Filter> enabledFilter(int tableId) {
        return policies.values().stream()
                .filter(Policy::enabled)
                .flatMap(policy -> policy.filters().stream())
                .filter(filter -> filter.tableId() == tableId)
                .findAny();
    }
}
