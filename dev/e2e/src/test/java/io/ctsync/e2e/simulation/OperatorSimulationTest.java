package io.ctsync.e2e.simulation;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Layout;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.LoggerFactory;

/** Green means equal, whatever an operator does, and there is always a way back to green. */
class OperatorSimulationTest {
    private static final int EPISODES = 8;
    private static final int USUAL_SEEDS = 8;
    private static final Map<String, Integer> TALLY = new TreeMap<>();

    @TempDir
    private Path folder;

    static LongStream seeds() {
        Long seed = Long.getLong("seed");
        long first = Long.getLong("firstSeed", 1);
        return seed == null ? LongStream.range(first, first + Long.getLong("seeds", USUAL_SEEDS)) : LongStream.of(seed);
    }

    @AfterAll
    static void report() {
        LoggerFactory.getLogger(OperatorSimulationTest.class).warn("Faults and outcomes: {}", TALLY);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void greenMeansEqual(long seed) throws SQLException {
        Layout layout = Layout.values()[Math.floorMod(seed, 2)];
        Destination destination = Destination.values()[Math.floorMod(seed / 2, 2)];
        boolean repairsItself = Math.floorMod(seed / 4, 2) == 0;
        try (OperatorSimulation simulation =
                new OperatorSimulation(seed, layout, destination, repairsItself, folder, TALLY)) {
            try {
                for (int episode = 0; episode < EPISODES; episode++) {
                    simulation.episode();
                }
            } catch (AssertionError | RuntimeException | SQLException e) {
                List<String> trace = simulation.trace();
                throw new AssertionError(
                        "%s into %s, %s self-repair, failed. Replay it with -Dtest=OperatorSimulationTest -Dseed=%d. The last steps: %s"
                                .formatted(
                                        layout,
                                        destination,
                                        repairsItself ? "with" : "without",
                                        seed,
                                        trace.subList(Math.max(0, trace.size() - 40), trace.size())),
                        e);
            }
        }
    }
}
