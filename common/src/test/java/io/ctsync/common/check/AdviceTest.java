package io.ctsync.common.check;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.common.model.TableName;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdviceTest {
    @ParameterizedTest
    @ValueSource(strings = {"orders", "Order Details", "Co$Item", "it's", "a;b`c`"})
    void aShellHandsResyncTheNameAsItIs(String name) throws IOException {
        TableName table = new TableName("dbo", name);
        String command = Advice.resync(table).replace("Run: ctsync resync", "printf '%s|'");
        Process shell = new ProcessBuilder("sh", "-c", command).start();
        assertThat(shell.getInputStream()).hasContent(table + "|");
    }
}
