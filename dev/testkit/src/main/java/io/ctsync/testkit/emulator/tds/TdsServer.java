package io.ctsync.testkit.emulator.tds;

import io.ctsync.testkit.emulator.api.Backend;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Serves a {@link Backend} over TDS 7.4 on a free loopback port. There is no TLS: clients need encrypt=false. */
public final class TdsServer implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(TdsServer.class.getName());
    private static final int BACKLOG = 200;

    private final Backend backend;
    private final ServerSocket listener;
    private final Set<ClientConnection> clients = ConcurrentHashMap.newKeySet();

    public TdsServer(Backend backend) {
        this.backend = backend;
        try {
            listener = ServerSocketChannel.open(StandardProtocolFamily.INET).socket();
            listener.bind(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), BACKLOG);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        daemon("tds-listener", this::acceptClients).start();
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** A URL without credentials or a database. */
    public String jdbcUrl() {
        return "jdbc:sqlserver://127.0.0.1:" + port() + ";encrypt=false";
    }

    private void acceptClients() {
        while (!listener.isClosed()) {
            try {
                serve(new ClientConnection(listener.accept(), backend));
            } catch (IOException e) {
                LOG.log(listener.isClosed() ? System.Logger.Level.DEBUG : System.Logger.Level.WARNING, "accept", e);
            }
        }
    }

    private void serve(ClientConnection client) {
        clients.add(client);
        if (listener.isClosed()) {
            client.disconnect();
        }
        daemon("tds-reader", () -> {
                    try {
                        client.serve();
                    } finally {
                        clients.remove(client);
                    }
                })
                .start();
    }

    static Thread daemon(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }

    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            clients.forEach(ClientConnection::disconnect);
        }
    }
}
