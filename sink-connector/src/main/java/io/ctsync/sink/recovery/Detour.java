package io.ctsync.sink.recovery;

import io.ctsync.sink.model.DecodedRecord;
import java.util.function.UnaryOperator;

/**
 * A way past the records that held a partition.
 *
 * @param restartAt the offset at which a publication starts over, or -1
 * @param end the last offset that it concerns. A publication applies no checkpoint before it.
 * @param filter leaves of each record what is still needed
 */
public record Detour(long restartAt, long end, UnaryOperator<DecodedRecord> filter) {
    public static final Detour NONE = new Detour(-1, -1, UnaryOperator.identity());
}
