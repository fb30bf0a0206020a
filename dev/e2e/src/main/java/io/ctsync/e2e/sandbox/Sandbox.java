package io.ctsync.e2e.sandbox;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.ctsync.e2e.Command;
import io.ctsync.testkit.stack.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Option;

/** bin/sandbox: keeps the local stack up until a signal ends the JVM. */
public final class Sandbox implements Callable<Integer> {
    @Option(names = "--dir", required = true, paramLabel = "DIR")
    private Path folder = Path.of("");

    public static void main(String[] arguments) {
        Command.run("bin/sandbox", new Sandbox(), arguments);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw new IllegalArgumentException(folder + " is not a folder");
        }
        // Others take this file as the sign that the stack is up, so it appears whole and only while that is true.
        Path endpoints = Files.createDirectories(folder).resolve("endpoints.json");
        Files.deleteIfExists(endpoints);
        System.out.println("Starting; the logs are in " + folder);
        try (Stack stack = Stack.start(folder, Stack.Options.defaults())) {
            Path partial = Files.createTempFile(folder, "endpoints", ".partial");
            new ObjectMapper().writerWithDefaultPrettyPrinter().writeValue(partial.toFile(), stack.endpoints());
            endpoints.toFile().deleteOnExit();
            Files.move(partial, endpoints, StandardCopyOption.ATOMIC_MOVE);
            System.out.println("Ready; SQL Server is emulated. Connect is at "
                    + stack.endpoints().connect() + ", and the other addresses are in " + endpoints);
            new CountDownLatch(1).await();
        }
        return 0;
    }
}
