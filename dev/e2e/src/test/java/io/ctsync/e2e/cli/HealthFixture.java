package io.ctsync.e2e.cli;

import static io.ctsync.e2e.harness.Pipeline.T;
import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import io.ctsync.e2e.harness.Pipeline;

/** A pipeline with the table t, and what status says of it. */
abstract class HealthFixture extends Fixture {
    static final String EVERYWHERE = "io.ctsync.e2e.harness.Layout#everywhere";

    void start(Layout layout, Destination destination) {
        open(new Pipeline(destination)).track("t", T, "INSERT t SELECT n, 'v' FROM " + Pipeline.numbers(20));
        layout(layout.name());
        p.source.start();
        p.mirror();
        assertHealthy();
    }

    Cli.Result status() {
        return cli.run("status", "--connect", connect.url());
    }

    void assertHealthy() {
        p.until(() -> assertThat(status().out()).endsWith("Healthy." + System.lineSeparator()));
    }

    void assertUnhealthy(String... texts) {
        Cli.Result result = status();
        assertThat(result.out()).contains(texts);
        assertThat(result.exit()).isEqualTo(1);
    }

    void resyncMakesItEqual() {
        p.source.markForCopy("t").start();
        p.sync();
        assertHealthy();
        assertThat(cli.run("verify", "--settle", "0").out()).containsPattern("(\\d) of \\1 tables? equal.");
    }
}
