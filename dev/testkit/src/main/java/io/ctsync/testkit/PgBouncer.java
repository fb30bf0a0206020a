package io.ctsync.testkit;

import io.ctsync.testkit.process.ChildProcess;
import io.ctsync.testkit.process.Ports;
import io.ctsync.testkit.process.Resources;
import io.ctsync.testkit.process.ScratchFolder;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The machine's PgBouncer in transaction mode, on a free loopback port, in front of one database. */
public final class PgBouncer implements AutoCloseable {
    private static final Path PROGRAM = Path.of("/usr/sbin/pgbouncer");

    private final Resources resources = new Resources();
    private final JdbcUrl url;

    /** @param poolSize how many server sessions its clients share. It hands them out in turn. */
    public PgBouncer(TestDatabase database, int poolSize) {
        URI server = URI.create(database.jdbcUrl().toString().substring("jdbc:".length()));
        String user = database.jdbcUrl().user().orElseThrow();
        String password = database.jdbcUrl().password().orElseThrow();
        int port = Ports.free();
        url = JdbcUrl.parse("jdbc:postgresql://" + Ports.LOOPBACK + ":" + port + "/" + database.name())
                .withCredentials(user, password);
        try {
            Path folder = resources
                    .open(() -> ScratchFolder.temporary("ctsync-pgbouncer"))
                    .path();
            Files.writeString(folder.resolve("users"), "\"" + user + "\" \"" + password + "\"\n");
            Files.write(
                    folder.resolve("pgbouncer.ini"),
                    List.of(
                            "[databases]",
                            database.name() + " = host=" + server.getHost() + " port=" + server.getPort(),
                            "[pgbouncer]",
                            "listen_addr = " + Ports.LOOPBACK,
                            "listen_port = " + port,
                            "unix_socket_dir =",
                            "auth_type = scram-sha-256",
                            "auth_file = users",
                            "pool_mode = transaction",
                            "default_pool_size = " + poolSize,
                            "server_round_robin = 1"));
            List<String> command = new ArrayList<>(List.of(PROGRAM.toString(), "pgbouncer.ini"));
            if (System.getProperty("user.name").equals("root")) {
                // It refuses to run as root, and reads its users after it has changed its own.
                Files.setAttribute(folder, "unix:uid", PostgresLauncher.NOBODY);
                command.addAll(1, List.of("-u", "nobody"));
            }
            resources
                    .open(() -> new ChildProcess(command, folder, Project.root().resolve("target/pgbouncer.log")))
                    .awaitReady(() -> !Jdbc.query(url, "SELECT 1").isEmpty());
        } catch (IOException | RuntimeException e) {
            resources.close();
            throw new IllegalStateException("PgBouncer didn't start", e);
        }
    }

    public static boolean isInstalled() {
        return Files.isExecutable(PROGRAM);
    }

    public JdbcUrl url() {
        return url;
    }

    public List<List<Object>> query(String sql) {
        return Jdbc.query(url, sql);
    }

    @Override
    public void close() {
        resources.close();
    }
}
