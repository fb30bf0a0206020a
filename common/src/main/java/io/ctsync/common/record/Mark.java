package io.ctsync.common.record;

import com.fasterxml.jackson.annotation.JsonProperty;

/** A record's place in its publication. A run numbers its records from 1, without gaps. */
public record Mark(
        @JsonProperty("run") long run,
        @JsonProperty("sequence") long sequence) implements Comparable<Mark> {
    public static final Mark NONE = new Mark(0, 0);

    @Override
    public int compareTo(Mark other) {
        return run == other.run ? Long.compare(sequence, other.sequence) : Long.compare(run, other.run);
    }
}
