package io.ctsync.cli.connect;

import io.ctsync.cli.support.Pause;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;

/** Restarts the tasks that failed for want of a copy. A sink fails again until the copy's first records are in Kafka. */
public final class TaskRestarter {
    private static final int MAX_ROUNDS = 8;

    private final ConnectApi connect;
    private final PrintWriter err;
    private final Duration round;

    public TaskRestarter(ConnectApi connect, PrintWriter err) {
        this(connect, err, Resync.PATIENCE);
    }

    /** @param patience for all rounds together. One must be long enough for a sink to reach the record that stopped it. */
    public TaskRestarter(ConnectApi connect, PrintWriter err, Duration patience) {
        this.connect = connect;
        this.err = err;
        this.round = patience.dividedBy(MAX_ROUNDS);
    }

    /** Returns those of the connectors that still fail at the end. It waits only if one had failed. */
    public List<ConnectorState> restartFailed(List<String> connectors) {
        List<ConnectorState> states = look(connectors);
        boolean unsettled = states.stream().anyMatch(ConnectorState::failed);
        for (int rounds = 0; unsettled && rounds < MAX_ROUNDS; rounds++) {
            states.stream().filter(ConnectorState::failed).forEach(this::restart);
            // Connect shows a task as running before it has read anything, so an earlier look would prove nothing.
            Pause.of(round);
            states = look(connectors);
            unsettled = states.stream().anyMatch(state -> state.failed() || state.starting());
        }
        return states.stream().filter(ConnectorState::failed).toList();
    }

    private List<ConnectorState> look(List<String> connectors) {
        return connectors.stream().map(connect::state).toList();
    }

    private void restart(ConnectorState connector) {
        connect.restartFailed(connector.name());
        err.println("Restarted the failed tasks of " + connector.name() + ". Waiting to see that they keep running.");
    }
}
