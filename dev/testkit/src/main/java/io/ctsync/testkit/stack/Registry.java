package io.ctsync.testkit.stack;

import io.ctsync.testkit.process.ChildProcess;
import io.ctsync.testkit.process.Ports;
import java.util.List;
import java.util.Map;

/** Apicurio's schema registry, in memory. */
final class Registry {
    private final int port = Ports.free();
    private final String base = "http://" + Ports.LOOPBACK + ":" + port;

    String confluentApi() {
        return base + "/apis/ccompat/v6";
    }

    String apicurioApi() {
        return base + "/apis/registry/v2";
    }

    ChildProcess start(JavaLauncher java) {
        ChildProcess process = java.start(
                "registry",
                List.of(
                        "-Xmx384m",
                        "-Dquarkus.http.host=" + Ports.LOOPBACK,
                        "-Dquarkus.http.port=" + port,
                        "-Dregistry.enable.sentry=false",
                        // Concurrent registrations time out on its database's locks, which fails a task.
                        "-Dquarkus.thread-pool.core-threads=1",
                        "-Dquarkus.thread-pool.max-threads=1",
                        "-jar",
                        BuildOutputs.registryJar().toString()));
        // Confluent's registry checks this by default; Apicurio's checks nothing.
        JsonHttp http = new JsonHttp(confluentApi());
        process.awaitReady(() ->
                http.send("PUT", "/config", Map.of("compatibility", "BACKWARD")).succeeded());
        return process;
    }
}
