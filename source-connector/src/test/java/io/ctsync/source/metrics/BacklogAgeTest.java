package io.ctsync.source.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BacklogAgeTest {
    private static final long MS = 1_000_000;

    private long now;
    private final BacklogAge backlog = new BacklogAge(() -> now, () -> 0);

    @Test
    void aTaskThatIsAlwaysALittleBehindDoesNotAge() {
        for (int version = 1; version <= 100; version++) {
            now += 10 * MS;
            backlog.cycled(now, version, version - 1, 0);
        }
        assertThat(backlog.ageMs()).isEqualTo(10);
    }

    @Test
    void afterAStartTheOldestChangeCounts() {
        backlog.met(5000);
        backlog.met(20);
        backlog.cycled(now, 9, 3, 0);
        assertThat(backlog.ageMs()).isEqualTo(5000);
        backlog.cycled(now, 9, 9, 0);
        assertThat(backlog.ageMs()).isZero();
    }

    @Test
    void aRestoreLeavesNoGoalThatCannotBeReached() {
        backlog.cycled(now, 900, 800, 0);
        now += 50 * MS;
        backlog.cycled(now, 7, 7, 0);
        assertThat(backlog.ageMs()).isZero();
    }
}
