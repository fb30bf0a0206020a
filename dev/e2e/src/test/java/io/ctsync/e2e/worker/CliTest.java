package io.ctsync.e2e.worker;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.common.config.FailureMode;
import io.ctsync.e2e.cli.Cli;
import io.ctsync.e2e.harness.Destination;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The command line against a real worker. */
class CliTest {
    @ParameterizedTest
    @CsvSource({"source.json, SQLSERVER", "source-publication.json, POSTGRES"})
    void aDamagedReplicaIsFoundRepairedAndCopiedAgain(String example, Destination destination, @TempDir Path folder) {
        try (Deployment d = new Deployment(Destination.SQLSERVER, destination)) {
            d.from.execute(
                    "CREATE TABLE t (" + T + ")",
                    "ALTER TABLE t ENABLE CHANGE_TRACKING",
                    "INSERT t VALUES (1, 'a'), (2, 'b')");
            Cli cli = new Cli(folder, d.sourceConfig(example), d.sinkConfig());
            cli.source.put("name", d.source);
            cli.sink.put("name", d.sink);
            String connect = "--connect=" + d.stack.endpoints().connect();
            assertThat(cli.run("check").exit()).isZero();
            assertThat(cli.run("status", connect).err()).contains("Create the connector " + d.source);

            d.create(d.source, d.sourceConfig(example), Map.of());
            d.create(d.sink, d.sinkConfig(), Map.of(FailureMode.KEY, "fail"));
            d.connect.awaitRunning(d.source);
            d.connect.awaitRunning(d.sink);
            d.awaitEqual("t");
            d.patiently()
                    .untilAsserted(() -> assertThat(cli.run("status", connect).out())
                            .containsPattern("dbo.t +streaming +(\\d+) +\\1 +\\1 +0 +0s")
                            .contains("Healthy."));

            d.to.execute("UPDATE dbo.t SET v = 'x' WHERE id = 1", "UPDATE dbo.t SET id = 3 WHERE id = 2");
            Cli.Result repair = cli.run("verify", "--repair", "--settle=0", connect);
            assertThat(repair.out())
                    .contains("missing: (id=2)", "extra: (id=3)", "differing: (id=1)", "Copying again: dbo.t");
            assertThat(repair.exit()).isEqualTo(1);
            d.awaitEqual("t");
            d.patiently().until(() -> cli.run("verify", connect).exit() == 0);

            d.from.execute("TRUNCATE TABLE t", "INSERT t VALUES (4, 'd')");
            d.patiently()
                    .untilAsserted(() -> assertThat(cli.run("status", connect).out())
                            .contains("The source holds it. Change Tracking history is lost", "Not healthy."));
            assertThat(cli.run("resync", "dbo.t", connect, "--json").out()).contains("\"tables\":[\"dbo.t\"]");
            d.awaitEqual("t");

            d.patiently().until(() -> cli.run("status", connect).exit() == 0);
            d.to.execute("DROP TABLE dbo.t");
            d.from.execute("INSERT t VALUES (5, 'e')");
            d.connect.awaitFailure(d.sink);
            assertThat(cli.run("status", connect).out()).contains("needs a new copy", "Run: ctsync resync dbo.t");
            assertThat(cli.run("resync", "dbo.t", connect, "--sink", cli.sinkFile())
                            .err())
                    .contains("Restarted");
            d.awaitEqual("t");
            d.patiently().until(() -> cli.run("status", connect).exit() == 0);
        }
    }
}
