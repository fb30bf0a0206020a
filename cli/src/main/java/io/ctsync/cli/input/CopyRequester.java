package io.ctsync.cli.input;

import static java.util.Objects.requireNonNull;

import io.ctsync.cli.connect.ConnectApi;
import io.ctsync.cli.connect.Resync;
import io.ctsync.cli.support.Failure;
import io.ctsync.cli.support.Text;
import io.ctsync.common.config.SignalTopic;
import io.ctsync.common.model.TableName;
import io.ctsync.common.wire.CopyRequest;
import io.ctsync.source.inspect.SourceInspector;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Asks the source for new copies: through its signal topic if it has one, and otherwise through its offsets. */
public final class CopyRequester {
    private final ConnectorFile source;
    private final Optional<SignalTopic> signals;
    private final @Nullable Resync resync;
    private final PrintWriter err;

    /** It refuses options with which there is no way to ask, so that this is known before any work is done. */
    public CopyRequester(ConnectorFile source, ConnectOptions connect, PrintWriter err) {
        this.source = source;
        this.signals = source.signalTopic();
        this.err = err;
        ConnectApi api = signals.isPresent() ? connect.optional().orElse(null) : connect.required();
        this.resync = api == null ? null : new Resync(api, source.name(), err);
    }

    /** @param sink the name of a sink that may have failed for want of the copy */
    public void request(SourceInspector inspector, List<TableName> tables, Optional<String> sink) {
        if (signals.isEmpty()) {
            requireNonNull(resync).copyAgain(inspector.database(), tables);
            sink.ifPresent(resync::restartIfFailed);
            return;
        }
        try {
            signals.get().send(inspector.topicPrefix(), CopyRequest.of(inspector.database(), tables));
        } catch (ConnectException e) {
            throw Failure.of(e);
        }
        if (resync == null) {
            err.println("If the source has a failed task, restart it; --connect does that.");
            return;
        }
        try {
            resync.restartIfFailed(source.name());
            sink.ifPresent(resync::restartIfFailed);
        } catch (Failure e) {
            err.println(Text.printable("The copy is asked for, but failed tasks weren't restarted. " + e.getMessage()));
        }
    }
}
