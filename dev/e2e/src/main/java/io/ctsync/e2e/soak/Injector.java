package io.ctsync.e2e.soak;

import static org.awaitility.Awaitility.await;

import io.ctsync.e2e.demo.Console;
import io.ctsync.e2e.demo.DemoTable;
import io.ctsync.testkit.TcpProxy;
import io.ctsync.testkit.stack.Service;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;

/** Causes a fault, lets it last, and takes it away again. */
record Injector(Console console, Rig rig, Random random) {
    private static final int MOST_TASKS = 3;

    void inject(Fault fault) {
        rig.requireRunning();
        Duration length = fault.length(random);
        console.step(fault + (length.isZero() ? "" : " for " + length.toSeconds() + " s"));
        List<Link> source = List.of(rig.sourceLink);
        List<Link> destinations = List.of(rig.sqlServerLink, rig.postgresLink);
        switch (fault) {
            case WORKER_KILL -> restart(someWorker(), length);
            case WORKER_FREEZE -> freeze(someWorker(), length);
            case BROKER_RESTART, BROKER_OUTAGE -> restart(rig.stack.broker(), length);
            case SOURCE_CUT -> disturb(source, TcpProxy::cut, length);
            case SOURCE_REFUSAL -> disturb(source, TcpProxy::goDown, length);
            case SOURCE_HANG -> disturb(source, TcpProxy::hang, length);
            case DESTINATION_CUT -> disturb(destinations, TcpProxy::cut, length);
            case DESTINATION_REFUSAL -> disturb(destinations, TcpProxy::goDown, length);
            case DESTINATION_HANG -> disturb(destinations, TcpProxy::hang, length);
            case TASKS_MAX -> rig.connectors.forEach(this::changeTasks);
            case TRUNCATE -> truncate();
            default -> new Operator(rig).cause(fault, () -> letPass(length));
        }
    }

    /** Lets the writes run, so that the next fault meets work in flight, at no fixed point of a cycle. */
    void letWritesRun() {
        letPass(Duration.ofMillis(random.nextInt(1000, 3000)));
    }

    private Service someWorker() {
        Service worker = pick(rig.stack.workers());
        console.step("  of the worker that writes " + worker.log().getFileName());
        return worker;
    }

    private static void restart(Service service, Duration down) {
        service.kill();
        letPass(down);
        service.start();
    }

    private static void freeze(Service worker, Duration length) {
        worker.freeze();
        letPass(length);
        worker.thaw();
    }

    private static void disturb(List<Link> links, Consumer<TcpProxy> disturbance, Duration length) {
        links.forEach(link -> disturbance.accept(link.proxy()));
        letPass(length);
        links.forEach(link -> link.proxy().restore());
    }

    private void changeTasks(String connector, Map<String, String> config) {
        int before = Integer.parseInt(Objects.requireNonNull(config.get("tasks.max")));
        int after = (before + random.nextInt(MOST_TASKS - 1)) % MOST_TASKS + 1;
        console.step("  " + connector + ": from " + before + " to " + after);
        config.put("tasks.max", Integer.toString(after));
        rig.configure(connector, config);
    }

    private void truncate() {
        DemoTable table =
                pick(DemoTable.ALL.stream().filter(each -> !each.isReferredTo()).toList());
        console.step("  of " + table.name());
        rig.workload.truncate(table);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static void letPass(Duration length) {
        long end = System.nanoTime() + length.toNanos();
        await().forever().dontCatchUncaughtExceptions().until(() -> System.nanoTime() - end >= 0);
    }
}
