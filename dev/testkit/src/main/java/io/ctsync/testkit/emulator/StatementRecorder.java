package io.ctsync.testkit.emulator;

import io.ctsync.testkit.emulator.api.Backend;
import io.ctsync.testkit.emulator.api.Output;
import io.ctsync.testkit.emulator.api.Parameter;
import io.ctsync.testkit.emulator.api.ResultColumn;
import io.ctsync.testkit.emulator.api.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Writes each distinct statement of some applications to a file named after its hash. */
final class StatementRecorder implements Backend {
    private final Backend backend;
    private final String applicationPrefix;
    private final Path folder;
    private final Set<UUID> recorded = ConcurrentHashMap.newKeySet();

    StatementRecorder(Backend backend, String applicationPrefix, Path folder) {
        this.backend = backend;
        this.applicationPrefix = applicationPrefix;
        this.folder = folder;
    }

    @Override
    public Session login(String user, String password, String database, String application, Runnable disconnect) {
        Session session = backend.login(user, password, database, application, disconnect);
        return application.startsWith(applicationPrefix) ? new RecordedSession(session) : session;
    }

    /** Moves each file into place whole, since other JVMs write the same statements to the same folder. */
    private void record(String sql) {
        byte[] text = sql.getBytes(StandardCharsets.UTF_8);
        UUID hash = UUID.nameUUIDFromBytes(text);
        if (recorded.add(hash)) {
            try {
                Path partial = Files.createDirectories(folder).resolve(UUID.randomUUID() + ".partial");
                Files.move(Files.write(partial, text), folder.resolve(hash + ".sql"), StandardCopyOption.ATOMIC_MOVE);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private final class RecordedSession implements Session {
        private final Session session;

        RecordedSession(Session session) {
            this.session = session;
        }

        @Override
        public void batch(String sql, Output output) {
            record(sql);
            session.batch(sql, output);
        }

        @Override
        public void execute(String sql, String declarations, List<Parameter> parameters, Output output) {
            record(sql);
            session.execute(sql, declarations, parameters, output);
        }

        @Override
        public int call(String procedure, List<Parameter> parameters, Output output) {
            return session.call(procedure, parameters, output);
        }

        @Override
        public void bulkLoad(List<ResultColumn> columns, Iterator<Object[]> rows, Output output) {
            session.bulkLoad(columns, rows, output);
        }

        @Override
        public String database() {
            return session.database();
        }

        @Override
        public String collation() {
            return session.collation();
        }

        @Override
        public int id() {
            return session.id();
        }

        @Override
        public void cancel() {
            session.cancel();
        }

        @Override
        public void close() {
            session.close();
        }
    }
}
