package io.ctsync.bench.rig;

import io.ctsync.testkit.JdbcUrl;
import io.ctsync.testkit.emulator.Emulator;
import io.ctsync.testkit.process.ChildProcess;
import io.ctsync.testkit.process.Resources;
import io.ctsync.testkit.process.ScratchFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** The emulator in a JVM of its own. On the contenders' heap, their garbage collections would pay for its tables. */
public final class EmulatorProcess {
    private EmulatorProcess() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path urlFile = Path.of(arguments[0]);
        Files.move(
                Files.writeString(
                        urlFile.resolveSibling("unfinished"), Emulator.start().jdbcUrl()),
                urlFile);
        new CountDownLatch(1).await();
    }

    static JdbcUrl start(Resources resources, Path logs) throws IOException {
        Path folder =
                resources.open(() -> ScratchFolder.temporary("ctsync-emulator")).path();
        Path urlFile = folder.resolve("url");
        List<String> command = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseParallelGC",
                "-cp",
                System.getProperty("java.class.path"),
                EmulatorProcess.class.getName(),
                urlFile.toString());
        resources
                .open(() -> new ChildProcess(command, folder, logs.resolve("emulator.log")))
                .awaitReady(() -> Files.exists(urlFile));
        return JdbcUrl.parse(Files.readString(urlFile));
    }
}
