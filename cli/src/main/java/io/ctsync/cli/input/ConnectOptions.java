package io.ctsync.cli.input;

import io.ctsync.cli.connect.ConnectApi;
import io.ctsync.cli.support.Failure;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that names the Connect cluster. */
public final class ConnectOptions {
    @Option(
            names = "--connect",
            paramLabel = "URL",
            defaultValue = "${env:CTSYNC_CONNECT}",
            description = "Connect's REST API, as http(s)://[user:password@]host:port. Default: $CTSYNC_CONNECT.")
    private @Nullable String url;

    public Optional<ConnectApi> optional() {
        return Optional.ofNullable(url).filter(text -> !text.isBlank()).map(ConnectApi::new);
    }

    public ConnectApi required() {
        return optional()
                .orElseThrow(
                        () -> Failure.badInput("Give the URL of Connect's REST API with --connect or CTSYNC_CONNECT."));
    }
}
