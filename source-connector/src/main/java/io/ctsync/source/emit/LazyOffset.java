package io.ctsync.source.emit;

import io.ctsync.common.wire.SequenceNumber;
import io.ctsync.source.position.Position;
import io.ctsync.source.position.PositionFormat;
import java.util.AbstractMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A position as Connect's offset. Connect stores only the last of many, so the fields are made when they are first read. */
final class LazyOffset extends AbstractMap<String, Object> {
    private final Position position;
    private final SequenceNumber sequenceNumber;
    private volatile @Nullable Set<Entry<String, Object>> entries;

    LazyOffset(Position position, SequenceNumber sequenceNumber) {
        this.position = position;
        this.sequenceNumber = sequenceNumber;
    }

    @Override
    public Set<Entry<String, Object>> entrySet() {
        Set<Entry<String, Object>> known = entries;
        if (known == null) {
            known = PositionFormat.write(position, sequenceNumber).entrySet();
            entries = known;
        }
        return known;
    }
}
