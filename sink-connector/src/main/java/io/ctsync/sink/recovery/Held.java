package io.ctsync.sink.recovery;

import io.ctsync.common.Backoff;
import io.ctsync.sink.state.Hold;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One {@link Hold} as the task that has it sees it. */
final class Held {
    enum Step {
        /** It has just failed, and its records are passed over until the batch is done. */
        STOPPED,
        LOOKING_AHEAD,
        TRYING,
        WAITING
    }

    final Backoff backoff = new Backoff(1000, 30_000);
    Hold hold;
    Step step;
    boolean hasGap;

    /** Whether what the source sent later was read before the last try. */
    boolean hasLooked;

    /** Whether an earlier task had this very hold, and so has stopped for it already. */
    boolean isInherited;

    /** What the destination has of it. */
    @Nullable
    Hold stored;

    boolean isReported;

    /** When it is tried again, or when a look ahead stops waiting for the control topics. */
    long dueMs;

    long end;
    TopicEnds controlEnds = new TopicEnds(Map.of());

    @Nullable
    Lookahead lookahead;

    Detour detour = Detour.NONE;

    Held(Hold hold, Step step) {
        this.hold = hold;
        this.step = step;
    }

    Hold.Subject subject() {
        return hold.subject();
    }
}
