package io.ctsync.sink.state;

import io.ctsync.common.record.Mark;
import io.ctsync.common.record.Stamp;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far the destination has applied one partition.
 *
 * @param stored whether the destination has a row for the partition
 * @param timestamp the highest of the records applied, or 0
 * @param stamps the last one applied of each source table, by its id
 * @param mark that of a publication's last checkpoint applied
 * @param standing that of a publication's tables
 */
public record Progress(
        boolean stored,
        long nextOffset,
        long timestamp,
        Map<String, Stamp> stamps,
        @Nullable Mark mark,
        Standing standing) {
    /** A destination that knows nothing of a partition needs all of it, whatever the consumer group says. */
    public static final Progress NONE = new Progress(false, 0, 0, Map.of(), null, Standing.NOWHERE);
}
