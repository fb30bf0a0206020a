package io.ctsync.testkit.stack;

import io.ctsync.testkit.process.Ports;
import io.ctsync.testkit.process.Resources;
import io.ctsync.testkit.process.ScratchFolder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A worker of the oldest Connect that the plugin supports, as a cluster of its own on a running stack's broker. Its
 * plugins are unpacked outside the checkout.
 */
public final class OldestWorker implements AutoCloseable {
    private static final String NAME = "oldest-worker";

    private final Resources resources = new Resources();
    private final String url = "http://" + Ports.LOOPBACK + ":" + Ports.free();

    /** Returns when the REST API answers. The log goes beside that of the stack's worker. */
    public OldestWorker(Stack stack) {
        try {
            start(stack);
        } catch (RuntimeException e) {
            resources.close();
            throw e;
        }
    }

    private void start(Stack stack) {
        Path folder = resources.open(() -> ScratchFolder.temporary(NAME)).path();
        JavaLauncher java = new JavaLauncher(
                resources, folder, Objects.requireNonNull(stack.workerLog().getParent()));
        String config = java.writeProperties(
                NAME + ".properties",
                Map.of(
                        "listeners", url,
                        "bootstrap.servers", stack.endpoints().kafka(),
                        "plugin.path",
                                PluginFolder.create(folder.resolve("plugins"), List.of())
                                        .toString()));
        JsonHttp http = new JsonHttp(url);
        java.start(
                        NAME,
                        List.of(
                                "-Xmx256m",
                                "-cp",
                                BuildOutputs.classpath(NAME),
                                "org.apache.kafka.connect.cli.ConnectDistributed",
                                config))
                .awaitReady(() -> http.send("GET", "/connectors", null).succeeded());
    }

    public String url() {
        return url;
    }

    @Override
    public void close() {
        resources.close();
    }
}
