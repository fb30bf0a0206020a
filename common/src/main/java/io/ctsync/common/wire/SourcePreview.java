package io.ctsync.common.wire;

import io.ctsync.common.model.TableName;
import java.util.List;

/**
 * All that a source will send.
 *
 * @param calls the procedures whose calls it may send, as far as they have run
 */
public record SourcePreview(List<SentTable> tables, boolean published, List<TableName> calls, boolean isKnown) {
    /** All that a sink knows when Connect validates its config. */
    public static final SourcePreview UNKNOWN = new SourcePreview(List.of(), false, List.of(), false);
}
