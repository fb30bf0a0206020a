package io.ctsync.e2e.soak;

import java.time.Duration;
import java.util.Locale;
import java.util.Random;

/** The kinds of fault, each with the least and the most seconds that it lasts. */
enum Fault {
    WORKER_KILL(0, 12),
    WORKER_FREEZE(Rig.SESSION_TIMEOUT_SECONDS + 4, Rig.SESSION_TIMEOUT_SECONDS + 24),
    BROKER_RESTART(Rig.BROKER_SESSION_SECONDS + 2, Rig.BROKER_SESSION_SECONDS + 4),
    BROKER_OUTAGE(65, 80),
    SOURCE_CUT(0, 0),
    SOURCE_REFUSAL(3, 12),
    SOURCE_HANG(Link.SOCKET_TIMEOUT_SECONDS + 3, Link.SOCKET_TIMEOUT_SECONDS + 8),
    DESTINATION_CUT(0, 0),
    DESTINATION_REFUSAL(3, 12),
    DESTINATION_HANG(Link.SOCKET_TIMEOUT_SECONDS + 3, Link.SOCKET_TIMEOUT_SECONDS + 8),
    TASKS_MAX(0, 0),
    TRUNCATE(0, 0);

    private final int leastSeconds;
    private final int mostSeconds;

    Fault(int leastSeconds, int mostSeconds) {
        this.leastSeconds = leastSeconds;
        this.mostSeconds = mostSeconds;
    }

    Duration length(Random random) {
        return Duration.ofSeconds(random.nextInt(leastSeconds, mostSeconds + 1));
    }

    /** As the command line spells it. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
