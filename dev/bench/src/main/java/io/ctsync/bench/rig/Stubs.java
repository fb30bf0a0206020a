package io.ctsync.bench.rig;

import java.lang.reflect.Proxy;
import java.util.Map;

/** Connect's contexts, for tasks that run outside a worker. */
final class Stubs {
    private Stubs() {}

    /** Methods that have no answer here do nothing and give null. */
    static <T> T of(Class<T> type, Map<String, Object> answers) {
        Class<?>[] types = {type};
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), types, (proxy, method, arguments) -> answers.get(method.getName())));
    }
}
