package io.ctsync.testkit.emulator.tds;

import io.ctsync.testkit.emulator.api.Backend;
import io.ctsync.testkit.emulator.api.Session;
import io.ctsync.testkit.emulator.api.SqlError;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One client. Requests run on a second thread, so that this one sees an attention or a disconnect meanwhile. */
final class ClientConnection {
    private static final System.Logger LOG = System.getLogger(ClientConnection.class.getName());
    private static final int CANCEL_REPEAT_MILLIS = 20;

    private final Socket socket;
    private final Backend backend;
    private final DataInputStream in;
    private final PacketWriter out;
    private final ExecutorService worker = Executors.newSingleThreadExecutor(r -> TdsServer.daemon("tds-session", r));
    private Future<?> running = CompletableFuture.completedFuture(null);

    ClientConnection(Socket socket, Backend backend) throws IOException {
        this.socket = socket;
        this.backend = backend;
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), 1 << 16));
        out = new PacketWriter(socket.getOutputStream(), this::disconnect);
    }

    void serve() {
        try {
            Message.read(in).expect(Message.PRELOGIN);
            Handshake.answerPrelogin(out);
            logIn(Login.parse(Message.read(in).expect(Message.LOGIN)));
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "The client left", e);
        } finally {
            disconnect();
            worker.shutdown();
        }
    }

    private void logIn(Login login) throws IOException {
        Session session;
        try {
            session = backend.login(
                    login.user(), login.password(), login.database(), login.application(), this::disconnect);
        } catch (SqlError refusal) {
            Response response = new Response(out, login);
            response.error(refusal);
            response.finish();
            return;
        }
        try {
            Handshake.acceptLogin(out, login, session);
            serveRequests(login, session);
        } finally {
            // First, since the request may be blocked on a full socket.
            disconnect();
            cancelRunning(session);
            worker.execute(session::close);
        }
    }

    private void serveRequests(Login login, Session session) throws IOException {
        Requests requests = new Requests(session);
        Response latest = new Response(out, login);
        while (true) {
            Message message = Message.read(in);
            if (message.type() == Message.ATTENTION) {
                latest.cancel();
                cancelRunning(session);
                // The driver expects the acknowledgement as a message of its own, after the response.
                Tokens.done(out.buffer(), Tokens.DONE, Tokens.ATTENTION, 0, 0);
                out.endMessage();
            } else {
                Response response = new Response(out, login);
                latest = response;
                running = worker.submit(() -> requests.run(message, response));
            }
        }
    }

    /** Repeats the cancel, because one that arrives just before the session starts the request is lost. */
    private void cancelRunning(Session session) throws IOException {
        while (!running.isDone()) {
            session.cancel();
            try {
                running.get(CANCEL_REPEAT_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException stillRunning) {
                LOG.log(Level.TRACE, "The request is still running");
            } catch (InterruptedException | ExecutionException e) {
                throw new IOException(e);
            }
        }
    }

    void disconnect() {
        try {
            socket.close();
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "Closing a client's socket", e);
        }
    }
}
