package io.ctsync.source.catalog;

import io.ctsync.common.model.TableName;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * A table and the state of its tracking.
 *
 * @param minValidVersion null if the table isn't tracked or the login lacks a permission; never to be read as zero
 */
public record CatalogTable(
        int objectId,
        TableName name,
        LocalDateTime created,
        LocalDateTime modified,
        boolean tracked,
        long beginVersion,
        @Nullable Long minValidVersion) {
    /** The creation time in milliseconds, as records have it. */
    public long createdMs() {
        return created.toInstant(ZoneOffset.UTC).toEpochMilli();
    }
}
