package io.ctsync.testkit.emulator.store;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.h2.value.Value;

/** Lets H2 call the emulator's own scalar code: the first argument is the number of a registered function. */
public final class Callbacks {
    private static final Map<Long, Function<Value[], Value>> FUNCTIONS = new ConcurrentHashMap<>();
    private static final AtomicLong COUNT = new AtomicLong();

    private Callbacks() {}

    public static Value call(long id, Value... arguments) {
        return Objects.requireNonNull(FUNCTIONS.get(id)).apply(arguments);
    }

    static long register(Function<Value[], Value> function) {
        long id = COUNT.incrementAndGet();
        FUNCTIONS.put(id, function);
        return id;
    }

    static void forget(long id) {
        FUNCTIONS.remove(id);
    }
}
