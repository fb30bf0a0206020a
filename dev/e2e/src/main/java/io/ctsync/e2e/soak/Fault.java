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
    TRUNCATE(0, 0),
    DROP_TABLE(0, 0),
    EMPTY_TABLE(0, 0),
    EDIT_ROWS(0, 0),
    CHANGE_MAPPING(8, 12),
    CHANGE_KEY(0, 0),
    EXPIRE_RECORDS(4, 8),
    ADD_PARTITIONS(0, 0),
    CLONE_SOURCE(8, 12),
    REVOKE_RIGHTS(6, 12);

    private final int leastSeconds;
    private final int mostSeconds;

    Fault(int leastSeconds, int mostSeconds) {
        this.leastSeconds = leastSeconds;
        this.mostSeconds = mostSeconds;
    }

    /** Whether a person causes it, so that a mirror may rightly differ until it has been mended. */
    boolean isOperators() {
        return compareTo(DROP_TABLE) >= 0;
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
