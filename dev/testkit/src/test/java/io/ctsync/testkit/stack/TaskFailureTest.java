package io.ctsync.testkit.stack;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TaskFailureTest {
    private static final String WRAPPER = """
            org.apache.kafka.connect.errors.ConnectException: Task 1 failed
            \tat org.apache.kafka.connect.runtime.WorkerTask.doRun(WorkerTask.java:1)
            \tat java.base/java.lang.Thread.run(Thread.java:1)
            """;
    private static final String FENCED =
            WRAPPER + "Caused by: org.apache.kafka.common.errors.ProducerFencedException: Epoch 12 is old\n";

    @Test
    void aFencedProducerIsKafkasOwn() {
        assertThat(new TaskFailure(FENCED).isKafkasOwn()).isTrue();
        assertThat(new TaskFailure(FENCED).cause()).isEqualTo("ProducerFencedException: Epoch N is old");
    }

    @Test
    void anythingThatAPluginTookPartInIsNot() {
        assertThat(new String[] {
                    FENCED + "\tat io.ctsync.sink.Task.put(Task.java:1)\n",
                    FENCED + "\tat plugin//io.ctsync.sink.Task.put(Task.java:1)\n",
                    FENCED + "\tat io.apicurio.Converter.convert(Converter.java:1)\n",
                    WRAPPER + "Caused by: io.ctsync.sink.Stop: without frames\n",
                    ""
                })
                .noneMatch(trace -> new TaskFailure(trace).isKafkasOwn());
    }

    @Test
    void readsOnlyTheFailuresOfTasksFromALog(@TempDir Path folder) throws IOException {
        String logger = "10:00:00.000 [task] ERROR org.apache.kafka.connect.runtime.";
        String failed = " - Task{id=a-0} Task threw an uncaught and unrecoverable exception.\n";
        Path log = Files.writeString(
                folder.resolve("worker.log"),
                logger + "WorkerSinkTask" + failed + WRAPPER
                        + logger + "WorkerTask" + failed + FENCED
                        + logger + "Worker - Something else\n" + WRAPPER);
        assertThat(TaskFailure.loggedIn(log)).containsExactly(new TaskFailure(FENCED));
    }
}
