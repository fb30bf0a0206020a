package io.ctsync.source.catalog;

import io.ctsync.source.sql.CallSql;
import java.util.Optional;

/**
 * What a procedure recorded of its call.
 *
 * @param version that of its transaction, and so of its rows
 * @param entryVersion the current one when it began
 */
public record AnnouncedCall(long version, long id, long entryVersion, boolean ownsTransaction, int format) {
    /**
     * Change Tracking keeps only a row's last change, so the call's own could hide any that came between the checkpoint and
     * its commit. Only where no version lies between them is there certain to be none.
     */
    public Optional<CallObstacle> obstacle(long checkpoint) {
        if (format > CallSql.FORMAT) {
            return Optional.of(CallObstacle.NEWER_FORMAT);
        } else if (!ownsTransaction) {
            return Optional.of(CallObstacle.SHARED_TRANSACTION);
        } else if (entryVersion < 0 || entryVersion != version - 1) {
            return Optional.of(CallObstacle.CONCURRENT_WRITE);
        }
        return entryVersion == checkpoint ? Optional.empty() : Optional.of(CallObstacle.NO_CHECKPOINT_AT_ENTRY);
    }
}
