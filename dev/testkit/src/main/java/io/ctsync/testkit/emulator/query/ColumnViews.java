package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.api.Variant;
import io.ctsync.testkit.emulator.catalog.Column;
import io.ctsync.testkit.emulator.catalog.Constraint;
import io.ctsync.testkit.emulator.catalog.Database;
import io.ctsync.testkit.emulator.catalog.Table;
import io.ctsync.testkit.emulator.sql.Ddl;
import io.ctsync.testkit.emulator.types.Conversions;
import io.ctsync.testkit.emulator.types.Family;
import io.ctsync.testkit.emulator.types.Types;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The catalog views about columns. */
final class ColumnViews {
    private record Entry(Table table, Column column) {
        DataType type() {
            return column.type();
        }
    }

    private ColumnViews() {}

    private static List<Entry> entries(Context context, Database database, Predicate<Column> shown) {
        return context.visibleTables(database).stream()
                .flatMap(table -> table.columns().stream().filter(shown).map(column -> new Entry(table, column)))
                .toList();
    }

    private static View<Entry> onColumns(Context context, Database database, Predicate<Column> shown) {
        View<Entry> view = new View<>(entries(context, database, shown), database.collation())
                .integer("object_id", entry -> entry.table.id())
                .name("name", entry -> entry.column.name())
                .integer("column_id", entry -> entry.column.id())
                .integer("user_type_id", entry -> entry.column.userTypeId());
        return SchemaViews.withType(view, Entry::type)
                .flag("is_nullable", entry -> entry.column.nullable())
                .flag("is_rowguidcol", entry -> entry.column.has(Ddl.Trait.ROWGUIDCOL))
                .flag("is_identity", entry -> entry.column.identity() != null)
                .flag("is_computed", entry -> entry.column.formula() != null)
                .integer(
                        "default_object_id",
                        entry -> Optional.ofNullable(entry.table.defaultOf(entry.column))
                                .map(Constraint::objectId)
                                .orElse(0))
                .flag("is_sparse", entry -> entry.column.has(Ddl.Trait.SPARSE))
                .flag("is_column_set", entry -> entry.column.has(Ddl.Trait.COLUMN_SET))
                .tiny(
                        "generated_always_type",
                        entry ->
                                entry.column.has(Ddl.Trait.ROW_START) ? 1 : entry.column.has(Ddl.Trait.ROW_END) ? 2 : 0)
                .integer("encryption_type", entry -> encryptionType(entry.column))
                .flag("is_hidden", entry -> entry.column.has(Ddl.Trait.HIDDEN))
                .flag("is_masked", entry -> entry.column.has(Ddl.Trait.MASKED))
                .integer(
                        "vector_dimensions",
                        entry -> entry.type().kind() == Kind.VECTOR
                                ? entry.type().length()
                                : null)
                .tiny("vector_base_type", entry -> entry.type().kind() == Kind.VECTOR ? 0 : null);
    }

    private static @Nullable Integer encryptionType(Column column) {
        if (!column.isEncrypted()) {
            return null;
        }
        return column.has(Ddl.Trait.DETERMINISTIC) ? 1 : 2;
    }

    static View<?> columns(Context context, Database database) {
        return onColumns(context, database, column -> true);
    }

    static View<?> identityColumns(Context context, Database database) {
        return onColumns(context, database, column -> column.identity() != null)
                .column("seed_value", Types.VARIANT, entry -> identityValue(entry, Column.Identity::seed))
                .column("increment_value", Types.VARIANT, entry -> identityValue(entry, Column.Identity::increment))
                .column(
                        "last_value",
                        Types.VARIANT,
                        entry ->
                                identityValue(entry, identity -> identity.last().get()));
    }

    private static @Nullable Variant identityValue(Entry entry, Function<Column.Identity, @Nullable Long> part) {
        return Optional.ofNullable(entry.column.identity())
                .map(part)
                .map(value -> new Variant(entry.type(), Conversions.convert(value, Types.BIGINT, entry.type())))
                .orElse(null);
    }

    static View<?> computedColumns(Context context, Database database) {
        return onColumns(context, database, column -> column.formula() != null)
                .definition("definition", entry -> ConstraintViews.text(context, entry.table, entry.column.formula()))
                .flag("is_persisted", entry -> entry.column.has(Ddl.Trait.PERSISTED));
    }

    static View<?> standardColumns(Context context, Database database) {
        return new View<>(entries(context, database, column -> true), database.collation())
                .name("TABLE_CATALOG", entry -> database.name())
                .name("TABLE_SCHEMA", entry -> entry.table.schema())
                .name("TABLE_NAME", entry -> entry.table.name())
                .name("COLUMN_NAME", entry -> entry.column.name())
                .integer("ORDINAL_POSITION", entry -> entry.table.position(entry.column.id()) + 1)
                .definition(
                        "COLUMN_DEFAULT",
                        entry -> Optional.ofNullable(entry.table.defaultOf(entry.column))
                                .map(found -> ConstraintViews.text(context, entry.table, found.formula()))
                                .orElse(null))
                .column(
                        "IS_NULLABLE",
                        Types.text(Kind.VARCHAR, 3, database.collation()),
                        entry -> entry.column.nullable() ? "YES" : "NO")
                .name("DATA_TYPE", entry -> Types.name(entry.type()))
                .integer(
                        "CHARACTER_MAXIMUM_LENGTH",
                        entry ->
                                entry.type().length() == 0 ? null : entry.type().length())
                .tiny("NUMERIC_PRECISION", entry -> isNumeric(entry.type()) ? Types.precision(entry.type()) : null)
                .integer(
                        "NUMERIC_SCALE",
                        entry -> isNumeric(entry.type()) && !Family.APPROXIMATE.includes(entry.type())
                                ? Types.scale(entry.type())
                                : null)
                .column(
                        "DATETIME_PRECISION",
                        Types.SMALLINT,
                        entry -> Family.TEMPORAL.includes(entry.type()) ? Types.scale(entry.type()) : null)
                .name("COLLATION_NAME", entry -> entry.type().collation());
    }

    private static boolean isNumeric(DataType type) {
        return Family.of(type).isNumber() && type.kind() != Kind.BIT;
    }
}
