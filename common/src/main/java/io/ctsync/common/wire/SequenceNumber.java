package io.ctsync.common.wire;

import com.fasterxml.jackson.annotation.JsonProperty;

/** A record's place in its publication. A run numbers its records from 1, without gaps. */
public record SequenceNumber(
        @JsonProperty("run") long run,
        @JsonProperty("sequence") long sequence) implements Comparable<SequenceNumber> {
    public static final SequenceNumber NONE = new SequenceNumber(0, 0);

    @Override
    public int compareTo(SequenceNumber other) {
        return run == other.run ? Long.compare(sequence, other.sequence) : Long.compare(run, other.run);
    }
}
