package io.ctsync.testkit.stack;

import com.fasterxml.jackson.databind.JsonNode;
import io.ctsync.testkit.stack.JsonHttp.Reply;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.jspecify.annotations.Nullable;

/** Connect's REST API. A refused request throws IllegalStateException with Connect's answer. */
public final class ConnectClient {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    private final JsonHttp http;

    public ConnectClient(String url) {
        http = new JsonHttp(url);
    }

    /** Returns once the connector has a status. */
    public void create(String name, Map<String, String> config) {
        send("POST", "/connectors", Map.of("name", name, "config", config));
        awaitStatus(name, status -> !status.connector().name().isEmpty());
    }

    public void update(String name, Map<String, String> config) {
        send("PUT", path(name, "/config"), config);
    }

    /** The errors by key; empty if the configuration is valid. */
    public Map<String, List<String>> validate(Map<String, String> config) {
        String plugin = Objects.requireNonNull(config.get("connector.class"), "connector.class");
        Map<String, String> named = new TreeMap<>(config);
        named.putIfAbsent("name", "validation");
        Map<String, List<String>> errors = new TreeMap<>();
        for (JsonNode entry : send("PUT", "/connector-plugins/" + plugin + "/config/validate", named)
                .path("configs")) {
            JsonNode value = entry.path("value");
            for (JsonNode error : value.path("errors")) {
                errors.computeIfAbsent(value.path("name").asText(), key -> new ArrayList<>())
                        .add(error.asText());
            }
        }
        return errors;
    }

    public ConnectorStatus status(String name) {
        return ConnectorStatus.parse(send("GET", path(name, "/status"), null));
    }

    /** Fails at once, with the trace, if the connector or a task has failed. */
    public void awaitRunning(String name) {
        ConnectorStatus status =
                awaitStatus(name, s -> s.running() || s.failure().isPresent());
        status.failure().ifPresent(trace -> {
            throw new IllegalStateException(name + " failed: " + trace);
        });
    }

    /** Gives the failure's stack trace. */
    public String awaitFailure(String name) {
        return awaitStatus(name, status -> status.failure().isPresent())
                .failure()
                .orElseThrow();
    }

    /** Returns once the tasks are gone, which is when offsets can be changed. */
    public void stop(String name) {
        send("PUT", path(name, "/stop"), null);
        awaitStatus(name, ConnectorStatus::stopped);
    }

    public void resume(String name) {
        send("PUT", path(name, "/resume"), null);
    }

    /** Restarts the connector and its tasks, failed or not. */
    public void restart(String name) {
        send("POST", path(name, "/restart?includeTasks=true"), null);
    }

    /** Restarts only what has failed, of the connector and its tasks. */
    public void restartFailed(String name) {
        send("POST", path(name, "/restart?includeTasks=true&onlyFailed=true"), null);
    }

    public void delete(String name) {
        send("DELETE", path(name, ""), null);
    }

    /** An array of objects, each with a partition and an offset. */
    public JsonNode offsets(String name) {
        return send("GET", path(name, "/offsets"), null).path("offsets");
    }

    /** @param offsets shaped as {@link #offsets} gives them: a JSON array, or a list of maps */
    public void patchOffsets(String name, Object offsets) {
        send("PATCH", path(name, "/offsets"), Map.of("offsets", offsets));
    }

    public void deleteOffsets(String name) {
        send("DELETE", path(name, "/offsets"), null);
    }

    /** A new connector has no status at first, which reads as one without a state. */
    private ConnectorStatus awaitStatus(String name, Predicate<ConnectorStatus> condition) {
        return waiting("the status of " + name)
                .until(
                        () -> ConnectorStatus.parse(
                                http.send("GET", path(name, "/status"), null).json()),
                        condition);
    }

    private JsonNode send(String method, String path, @Nullable Object body) {
        Reply reply = waiting(method + " " + path).until(() -> http.send(method, path, body), r -> !rebalancing(r));
        if (!reply.succeeded()) {
            throw new IllegalStateException(method + " " + path + " gave " + reply.status() + ": " + reply.body());
        }
        return reply.json();
    }

    private static boolean rebalancing(Reply reply) {
        return (reply.status() == 409 && !reply.body().contains("already exists"))
                || (reply.status() == 500 && reply.body().contains("a rebalance is expected"));
    }

    private static ConditionFactory waiting(String what) {
        return Awaitility.await(what)
                .atMost(TIMEOUT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .dontCatchUncaughtExceptions();
    }

    private static String path(String connector, String rest) {
        return "/connectors/"
                + URLEncoder.encode(connector, StandardCharsets.UTF_8).replace("+", "%20") + rest;
    }
}
