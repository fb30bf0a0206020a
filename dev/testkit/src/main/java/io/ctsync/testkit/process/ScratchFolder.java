package io.ctsync.testkit.process;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A new folder that does not outlive this JVM. */
public final class ScratchFolder implements AutoCloseable {
    private final Path path;
    private final Watchdog watchdog;

    public ScratchFolder(Path parent, String prefix) {
        try {
            path = Files.createTempDirectory(Files.createDirectories(parent), prefix)
                    .toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        watchdog = Watchdog.deleting(path);
    }

    public static ScratchFolder temporary(String prefix) {
        return new ScratchFolder(Path.of(System.getProperty("java.io.tmpdir")), prefix);
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() {
        // The walk does not follow links, so what they point to stays.
        try (Stream<Path> paths = Files.walk(path)) {
            for (Path entry : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(entry);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        watchdog.close();
    }
}
