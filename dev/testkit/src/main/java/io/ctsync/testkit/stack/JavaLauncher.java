package io.ctsync.testkit.stack;

import io.ctsync.testkit.process.ChildProcess;
import io.ctsync.testkit.process.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;

/** Starts the stack's JVMs, with their files in one folder and their logs in another. */
record JavaLauncher(Resources resources, Path data, Path logs) {
    private static final List<String> COMMON_OPTIONS = List.of(
            // On a small machine, start-up time matters more than peak speed.
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-XX:+ExitOnOutOfMemoryError",
            "-Djava.net.preferIPv4Stack=true",
            "-Dorg.slf4j.simpleLogger.showDateTime=true",
            "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS");

    ChildProcess start(String name, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(COMMON_OPTIONS);
        command.add("-Djava.io.tmpdir=" + data);
        command.addAll(arguments);
        return resources.open(() -> new ChildProcess(command, data, log(name)));
    }

    /** For a second program of one kind, whose files have the same names. */
    JavaLauncher inSubfolder(String name) {
        try {
            return new JavaLauncher(resources, Files.createDirectory(data.resolve(name)), logs);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Path log(String name) {
        return logs.resolve(name + ".log");
    }

    /** Writes the resource of this name, with the given settings on top, and gives the file's path. */
    String writeProperties(String resource, Map<String, String> settings) {
        Path file = data.resolve(resource);
        Properties properties = new Properties();
        try (InputStream fixed = Objects.requireNonNull(JavaLauncher.class.getResourceAsStream(resource));
                OutputStream out = Files.newOutputStream(file)) {
            properties.load(fixed);
            properties.putAll(settings);
            properties.store(out, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return file.toString();
    }
}
