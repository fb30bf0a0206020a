package io.ctsync.testkit.stack;

import io.ctsync.testkit.process.ChildProcess;
import io.ctsync.testkit.process.Ports;
import java.net.Socket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One Kafka broker, which keeps its ports and data when it is started again. It is its own KRaft controller, unless
 * process.roles says otherwise; then that is a process of its own.
 */
final class Broker {
    static final String LOG_NAME = "broker";

    private static final String CLUSTER_ID = "ctsync-local-stack-00A";

    private final int port = Ports.free();
    private final int controllerPort = Ports.free();
    private final JavaLauncher java;
    private final Map<String, String> overrides;
    private @Nullable String config;

    Broker(JavaLauncher java, Map<String, String> overrides) {
        this.java = java;
        this.overrides = overrides;
    }

    String bootstrapServer() {
        return Ports.LOOPBACK + ":" + port;
    }

    ChildProcess start() {
        if (config == null) {
            String controller = Ports.LOOPBACK + ":" + controllerPort;
            String listener = "PLAINTEXT://" + bootstrapServer();
            if ("broker".equals(overrides.get("process.roles"))) {
                Map<String, String> own = Map.of(
                        "process.roles",
                        "controller",
                        "node.id",
                        "2",
                        "listeners",
                        "CONTROLLER://" + controller,
                        "controller.quorum.voters",
                        "2@" + controller);
                run("controller", format(java.inSubfolder("controller"), own), controllerPort);
                config = format(java, Map.of("listeners", listener, "controller.quorum.voters", "2@" + controller));
            } else {
                config = format(
                        java,
                        Map.of(
                                "listeners",
                                listener + ",CONTROLLER://" + controller,
                                "controller.quorum.voters",
                                "1@" + controller));
            }
        }
        return run(LOG_NAME, config, port);
    }

    /** Gives the path of the node's settings. */
    private String format(JavaLauncher node, Map<String, String> own) {
        Map<String, String> settings = new HashMap<>(overrides);
        settings.putAll(own);
        settings.put("log.dirs", node.data().resolve("kafka").toString());
        String file = node.writeProperties("broker.properties", settings);
        java.start(
                        LOG_NAME,
                        List.of(
                                "-cp",
                                BuildOutputs.classpath("broker"),
                                "kafka.tools.StorageTool",
                                "format",
                                "-t",
                                CLUSTER_ID,
                                "-c",
                                file))
                .awaitSuccess();
        return file;
    }

    private ChildProcess run(String name, String settings, int listensOn) {
        ChildProcess process =
                java.start(name, List.of("-Xmx512m", "-cp", BuildOutputs.classpath("broker"), "kafka.Kafka", settings));
        process.awaitReady(() -> {
            new Socket(Ports.LOOPBACK, listensOn).close();
            return true;
        });
        return process;
    }
}
