package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.catalog.Database;
import io.ctsync.testkit.emulator.catalog.Rights;
import io.ctsync.testkit.emulator.catalog.RowSecurity;
import io.ctsync.testkit.emulator.catalog.Security;
import java.util.List;

/** The catalog views about row-level security. A permission on the filtered table shows nothing in them. */
final class PolicyViews {
    private PolicyViews() {}

    private static List<RowSecurity.Policy> visible(Context context, Database database) {
        Rights rights = context.rights(database);
        return database.rowSecurity().policies().values().stream()
                .filter(policy ->
                        rights.has("VIEW DEFINITION", new Security.Securable(policy.schemaId(), policy.id(), 0)))
                .toList();
    }

    static View<?> policies(Context context, Database database) {
        return new View<>(visible(context, database), database.collation())
                .name("name", RowSecurity.Policy::name)
                .integer("object_id", RowSecurity.Policy::id)
                .integer("schema_id", RowSecurity.Policy::schemaId)
                .flag("is_enabled", RowSecurity.Policy::enabled);
    }

    static View<?> predicates(Context context, Database database) {
        record Row(int policyId, int tableId) {}
        List<Row> rows = visible(context, database).stream()
                .flatMap(policy -> policy.filters().stream().map(filter -> new Row(policy.id(), filter.tableId())))
                .toList();
        return new View<>(rows, database.collation())
                .integer("object_id", Row::policyId)
                .integer("target_object_id", Row::tableId)
                .integer("predicate_type", row -> 0);
    }
}
