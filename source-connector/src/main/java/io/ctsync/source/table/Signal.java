package io.ctsync.source.table;

import io.ctsync.common.wire.CopyRequest;

/**
 * A request from the signal topic.
 *
 * @param timeMs when Kafka took it
 * @param live whether it arrived while the topic was being followed, and so is new whatever the clocks say
 */
public record Signal(CopyRequest request, long timeMs, boolean live) {
    /** The worker's clock stands in for the broker's. */
    long ageMs() {
        return System.currentTimeMillis() - timeMs;
    }
}
