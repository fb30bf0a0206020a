package io.ctsync.common;

import java.time.Duration;

/** Durations as people read them. */
public final class Durations {
    private Durations() {}

    /** The two largest units, as in 2d 3h. */
    public static String text(long seconds) {
        Duration time = Duration.ofSeconds(seconds);
        if (time.toDays() > 0) {
            return time.toDays() + "d " + time.toHoursPart() + "h";
        } else if (time.toHours() > 0) {
            return time.toHours() + "h " + time.toMinutesPart() + "m";
        }
        return (time.toMinutes() > 0 ? time.toMinutes() + "m " : "") + time.toSecondsPart() + "s";
    }
}
