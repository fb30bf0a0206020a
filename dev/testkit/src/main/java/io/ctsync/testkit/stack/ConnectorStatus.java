package io.ctsync.testkit.stack;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What Connect reports about a connector and its tasks. */
public record ConnectorStatus(State connector, List<State> tasks) {
    /** @param trace the failure's stack trace, or empty */
    public record State(String name, String trace) {}

    static ConnectorStatus parse(JsonNode json) {
        List<State> tasks = new ArrayList<>();
        json.path("tasks").forEach(task -> tasks.add(state(task)));
        return new ConnectorStatus(state(json.path("connector")), tasks);
    }

    private static State state(JsonNode json) {
        return new State(json.path("state").asText(), json.path("trace").asText());
    }

    public boolean running() {
        return !tasks.isEmpty() && states().allMatch(state -> state.name().equals("RUNNING"));
    }

    public boolean stopped() {
        return tasks.isEmpty() && connector.name().equals("STOPPED");
    }

    /** The stack trace of the connector or of its first failed task. */
    public Optional<String> failure() {
        return failures().stream().findFirst();
    }

    /** The stack traces of all that has failed. */
    public List<String> failures() {
        return states().filter(state -> state.name().equals("FAILED"))
                .map(State::trace)
                .toList();
    }

    private Stream<State> states() {
        return Stream.concat(Stream.of(connector), tasks.stream());
    }
}
