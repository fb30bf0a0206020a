package io.ctsync.sink.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class AppliedTest {
    private static Applied at(long busyOffset, long busyVersion) {
        return new Applied(
                Map.of(
                        new TopicPartition("t", 0),
                        new Applied.Point(5, 3),
                        new TopicPartition("t", 1),
                        new Applied.Point(busyOffset, busyVersion)),
                false);
    }

    @Test
    void onlyAPartitionThatMovesThroughOldVersionsIsWaitedFor() {
        assertThat(at(20, 7).isCatchingUp(at(10, 7), 7)).isTrue();
        assertThat(at(20, 8).isCatchingUp(at(10, 7), 7)).isFalse();
        assertThat(at(10, 7).isCatchingUp(at(10, 7), 7)).isFalse();
    }
}
