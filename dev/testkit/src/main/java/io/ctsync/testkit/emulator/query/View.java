package io.ctsync.testkit.emulator.query;

import io.ctsync.testkit.emulator.api.DataType;
import io.ctsync.testkit.emulator.api.DataType.Kind;
import io.ctsync.testkit.emulator.types.Collation;
import io.ctsync.testkit.emulator.types.Temporals;
import io.ctsync.testkit.emulator.types.Types;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Builds a catalog view from a list of things, one column at a time. */
final class View<T> {
    private static final Collation CODES = Collation.named("Latin1_General_CI_AS");

    private final List<T> things;
    private final Collation collation;
    private final List<Plan.Output> columns = new ArrayList<>();
    private final List<Function<T, @Nullable Object>> getters = new ArrayList<>();

    View(Collection<T> things, Collation collation) {
        this.things = new ArrayList<>(things);
        this.collation = collation;
    }

    View<T> column(String name, DataType type, Function<T, @Nullable Object> getter) {
        columns.add(Plan.Output.typed(name, type));
        getters.add(getter);
        return this;
    }

    View<T> integer(String name, Function<T, @Nullable Object> getter) {
        return column(name, Types.INT, getter);
    }

    View<T> tiny(String name, Function<T, @Nullable Object> getter) {
        return column(name, Types.TINYINT, getter);
    }

    View<T> flag(String name, Predicate<T> getter) {
        return column(name, Types.BIT, getter::test);
    }

    View<T> name(String name, Function<T, @Nullable Object> getter) {
        return column(name, Types.nvarchar(128, collation), getter);
    }

    View<T> definition(String name, Function<T, @Nullable Object> getter) {
        return column(name, Types.nvarchar(DataType.MAX, collation), getter);
    }

    /** Codes and descriptions have a fixed collation, whatever the database's. */
    View<T> code(String name, Kind kind, int length, Function<T, @Nullable Object> getter) {
        return column(name, Types.text(kind, length, CODES), getter);
    }

    View<T> description(String name, Function<T, @Nullable Object> getter) {
        return code(name, Kind.NVARCHAR, 60, getter);
    }

    View<T> time(String name, Function<T, LocalDateTime> getter) {
        return column(
                name, Types.DATETIME, thing -> Temporals.narrow(Temporals.widen(getter.apply(thing)), Types.DATETIME));
    }

    Relation relation(Context context, String alias) {
        Collections.shuffle(things, ThreadLocalRandom.current());
        List<Object[]> rows = new ArrayList<>();
        for (T thing : things) {
            Object[] row = new Object[getters.size()];
            for (int i = 0; i < row.length; i++) {
                Object value = getters.get(i).apply(thing);
                row[i] = value instanceof Integer small ? (Object) small.longValue() : value;
            }
            rows.add(row);
        }
        return Relation.of(context, alias, columns, rows);
    }
}
