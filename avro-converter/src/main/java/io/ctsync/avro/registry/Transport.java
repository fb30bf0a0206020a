package io.ctsync.avro.registry;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.ctsync.common.Backoff;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.security.cert.CertificateException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.HttpsURLConnection;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * JSON over HTTP to the first server that answers. It retries by itself, because some workers drop a record whose
 * converter asks them to retry.
 */
public final class Transport {
    public record Patience(int connectMs, int readMs, int retries, int firstWaitMs, int longestWaitMs) {}

    record Reply(int status, JsonNode body) {
        boolean succeeded() {
            return status / 100 == 2;
        }

        String cause() {
            return (body.path("message").asText() + " (HTTP " + status + ")").strip();
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(Transport.class);
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
    private static final Set<Integer> PASSING = Set.of(408, 429, 500, 502, 503, 504);
    private static final int LONGEST_REPLY = 16 << 20;

    private final List<Server> servers;
    private final Tls tls;
    private final Patience patience;
    private final CountDownLatch closed = new CountDownLatch(1);
    private int current;

    public Transport(List<Server> servers, Tls tls, Patience patience) {
        this.servers = servers;
        this.tls = tls;
        this.patience = patience;
    }

    /** A GET, or with a body a POST. */
    Reply send(String path, @Nullable Object body) {
        Backoff backoff = new Backoff(patience.firstWaitMs(), patience.longestWaitMs());
        for (int retries = 0; ; retries++) {
            List<String> failures = new ArrayList<>();
            boolean curable = false;
            for (int tried = 0; tried < servers.size(); tried++) {
                Server server = servers.get(current);
                try {
                    Reply reply = exchange(server, path, body);
                    if (!PASSING.contains(reply.status())) {
                        if (retries > 0) {
                            LOG.info("The schema registry answers again, after {} retries.", retries);
                        }
                        return reply;
                    }
                    curable = true;
                    failures.add(server + ": " + reply.cause());
                } catch (IOException e) {
                    curable |= !(e.getCause() instanceof CertificateException);
                    failures.add(server + ": " + e);
                }
                current = (current + 1) % servers.size();
            }
            if (!curable) {
                throw new ConnectException("The schema registry's certificate isn't trusted: " + failures
                        + ". Check schema.registry.ssl.truststore.location and the host's name.");
            }
            if (retries >= patience.retries()) {
                throw new ConnectException("The schema registry is still unavailable after " + retries + " retries: "
                        + failures + ". Restart the task when it is back; max.retries sets how long it waits.");
            }

            if (retries == 0) {
                LOG.warn(
                        "The schema registry is unavailable, and is tried again up to {} times: {}",
                        patience.retries(),
                        failures);
            }
            pause(backoff.nextMs());
        }
    }

    void close() {
        closed.countDown();
    }

    private void pause(long waitMs) {
        try {
            if (!closed.await(waitMs, TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new ConnectException("Stopped while waiting for the schema registry.");
    }

    /** Not with HttpClient, whose threads Java 17 gives no way to end when a task stops. */
    private Reply exchange(Server server, String path, @Nullable Object body) throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) URI.create(server.url() + path).toURL().openConnection();
        try {
            if (connection instanceof HttpsURLConnection secure) {
                tls.applyTo(secure);
            }
            connection.setConnectTimeout(patience.connectMs());
            connection.setReadTimeout(patience.readMs());
            // A redirect would take the login to a server that nobody named.
            connection.setInstanceFollowRedirects(false);
            connection.setRequestProperty("Accept", MEDIA_TYPE + ", application/json");
            server.headers().forEach(connection::setRequestProperty);
            if (body != null) {
                connection.setDoOutput(true);
                connection.setRequestProperty("Content-Type", MEDIA_TYPE);
                try (OutputStream out = connection.getOutputStream()) {
                    JSON.writeValue(out, body);
                }
            }
            return reply(connection);
        } catch (IOException e) {
            connection.disconnect();
            throw e;
        }
    }

    private static Reply reply(HttpURLConnection connection) throws IOException {
        int status = connection.getResponseCode();
        try (InputStream in = status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
            return new Reply(status, JSON.readTree(in == null ? new byte[0] : in.readNBytes(LONGEST_REPLY)));
        } catch (JacksonException e) {
            // A success that isn't JSON was cut off; a failure may be a proxy's page.
            if (status / 100 == 2) {
                throw new IOException("the answer is not JSON");
            }
            return new Reply(status, MissingNode.getInstance());
        }
    }
}
