package io.ctsync.e2e.harness;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Function;

/** Connect's contexts, with just the methods that a test answers; any other call fails. */
public final class Contexts {
    private Contexts() {}

    public static <T> T of(Class<T> type, Map<String, Function<Object[], Object>> methods) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> requireNonNull(methods.get(method.getName()), method.getName())
                        .apply(arguments)));
    }
}
