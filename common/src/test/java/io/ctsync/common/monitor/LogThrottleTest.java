package io.ctsync.common.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LogThrottleTest {
    private long now;

    @Test
    void eachSubjectIsNewsOncePerPeriod() {
        LogThrottle logThrottle = new LogThrottle(Duration.ofNanos(10), () -> now);
        assertThat(LongStream.range(0, 25).filter(time -> {
                    now = time;
                    return logThrottle.isNews("a");
                }))
                .containsExactly(0L, 10L, 20L);
        assertThat(logThrottle.isNews("b")).isTrue();
    }
}
