package io.ctsync.e2e.soak;

import io.ctsync.e2e.Command;
import io.ctsync.e2e.demo.Console;
import io.ctsync.e2e.demo.Layout;
import io.ctsync.testkit.Project;
import io.ctsync.testkit.process.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** bin/soak: mirrors a changing database through one fault after another, and checks every row. */
public final class Soak implements Callable<Integer> {
    private static final int ONE_UNCHECKED_FAULT_IN = 4;

    private enum Layouts {
        TABLE,
        PUBLICATION,
        BOTH;

        List<Layout> each() {
            return this == BOTH ? List.of(Layout.values()) : List.of(Layout.valueOf(name()));
        }
    }

    @Option(names = "--minutes", required = true, paramLabel = "N")
    private int minutes;

    @Option(names = "--layout", paramLabel = "LAYOUT")
    private Layouts layouts = Layouts.BOTH;

    @Option(names = "--without", split = ",", paramLabel = "FAULT")
    private List<Fault> leftOut = new ArrayList<>();

    @Option(names = "--seed", paramLabel = "N")
    private long seed = new Random().nextInt(1_000_000);

    @Spec
    private CommandSpec command = CommandSpec.create();

    private final Console console = new Console();
    private final Tally tally = new Tally();

    public static void main(String[] arguments) {
        Command.run("bin/soak", new Soak(), arguments);
    }

    @Override
    public Integer call() throws IOException {
        List<Fault> faults = new ArrayList<>(List.of(Fault.values()));
        faults.removeAll(leftOut);
        if (minutes < 1 || faults.isEmpty()) {
            throw new ParameterException(
                    command.commandLine(),
                    minutes < 1 ? "--minutes must be 1 or more" : "--without must leave a fault");
        }
        Path logs =
                Files.createTempDirectory(Files.createDirectories(Project.root().resolve("target")), "soak-");
        console.step("Starting the stack with two workers and --seed " + seed + "; the logs are in " + logs);
        try (Resources resources = new Resources()) {
            Rig rig = new Rig(resources, logs, seed);
            layouts.each()
                    .forEach(layout -> rig.addPipeline(
                            layout, faults.contains(Fault.TRUNCATE) || faults.contains(Fault.CHANGE_KEY)));
            console.step("Registered " + String.join(", ", rig.connectors.keySet()));
            Supervisor supervisor = new Supervisor(console, rig, tally);
            try {
                run(rig, new Referee(console, rig, supervisor, tally), faults);
            } catch (RuntimeException e) {
                if (resources.isClosed()) {
                    throw e;
                }
                tally.problem("The run was cut short: " + Objects.toString(e.getMessage(), e.toString()));
            }
            supervisor.readLogs();
            tally.summary(rig.workload.changes()).forEach(console::step);
        }
        return tally.passed() ? 0 : 1;
    }

    private void run(Rig rig, Referee referee, List<Fault> faults) {
        if (!referee.check()) {
            return;
        }
        console.step("The mirrors equal the source; injecting faults for " + minutes + " min");
        Random random = new Random(seed);
        Injector injector = new Injector(console, rig, random);
        Instant end = Instant.now().plus(Duration.ofMinutes(minutes));
        boolean last = false;
        for (int count = 0; !last; count++) {
            // Each round has every kind once.
            if (count % faults.size() == 0) {
                Collections.shuffle(faults, random);
            }
            Fault fault = faults.get(count % faults.size());
            rig.workload.resume();
            injector.letWritesRun();
            tally.injected(fault);
            injector.inject(fault);
            last = count + 1 >= faults.size() && Instant.now().isAfter(end);
            // In the first round each kind meets a cluster that is at work; later, some strike during a recovery.
            if (count < faults.size() || last || random.nextInt(ONE_UNCHECKED_FAULT_IN) != 0) {
                if (!referee.check()) {
                    return;
                }
                tally.survived();
                console.step("  every row is equal after " + rig.workload.changes() + " changes");
            }
        }
        console.step("Faults and writes have stopped; waiting for the last verification and comparison");
        referee.finalCheck();
    }
}
