package io.ctsync.testkit.stack;

import io.ctsync.testkit.process.ChildProcess;
import io.ctsync.testkit.process.Ports;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A distributed Connect worker, which keeps its port when it is started again. */
final class Worker {
    static final String LOG_NAME = "worker";

    private final String url = "http://" + Ports.LOOPBACK + ":" + Ports.free();
    private final JavaLauncher java;
    private final String config;

    Worker(JavaLauncher java, Broker broker, Registry registry, Stack.Options options) {
        this.java = java;
        Path plugins = PluginFolder.create(java.data().resolve("plugins"), options.extraPlugins());
        Map<String, String> settings = new HashMap<>(Map.of(
                "listeners", url,
                "bootstrap.servers", broker.bootstrapServer(),
                "plugin.path", plugins.toString(),
                "key.converter.schema.registry.url", registry.confluentApi(),
                "value.converter.schema.registry.url", registry.confluentApi()));
        settings.putAll(options.workerProperties());
        config = java.writeProperties("worker.properties", settings);
    }

    String url() {
        return url;
    }

    ChildProcess start(String logName) {
        ChildProcess process = java.start(
                logName,
                List.of(
                        "-Xmx256m",
                        // Unlike the other programs, it spends long enough converting records to repay the full
                        // compiler.
                        "-XX:TieredStopAtLevel=4",
                        "-cp",
                        BuildOutputs.classpath("worker"),
                        "org.apache.kafka.connect.cli.ConnectDistributed",
                        config));
        // Workers before 3.9 have no /health, and answer it with 404.
        JsonHttp http = new JsonHttp(url);
        process.awaitReady(() -> http.send("GET", "/connectors", null).succeeded()
                && http.send("GET", "/health", null).status() < 500);
        return process;
    }
}
