package io.ctsync.source.emit;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.common.sqlserver.DatabaseIdentity;
import io.ctsync.common.wire.ControlMessage;
import io.ctsync.common.wire.ControlRecord;
import io.ctsync.common.wire.RecordVersion;
import io.ctsync.common.wire.SequenceNumber;
import io.ctsync.common.wire.SourceBlock;
import io.ctsync.source.catalog.DatabaseVersion;
import io.ctsync.source.guard.GuardMemory;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** One start of a task. It numbers the records that it queues, without gaps. */
public final class TaskRun {
    private final long id;
    private final @Nullable String publication;
    private long sent;
    private @Nullable String databaseId;

    /** @param publication null in the table layout */
    public TaskRun(long id, @Nullable String publication) {
        this.id = id;
        this.publication = publication;
    }

    public long id() {
        return id;
    }

    public @Nullable String publication() {
        return publication;
    }

    /** Called for each connection, since a failover changes the server. */
    public void readsFrom(DatabaseIdentity database) {
        databaseId = database.text();
    }

    @Nullable
    String databaseId() {
        return databaseId;
    }

    public long sent() {
        return sent;
    }

    /** Called once a record is in the queue: one that was made and then abandoned must not use up a number. */
    public void count() {
        sent++;
    }

    /** Everything of a publication goes to partition 0, which keeps it in order. */
    @Nullable
    Integer kafkaPartition() {
        return publication == null ? null : 0;
    }

    /** The source block of the record being made. */
    Struct source(SourceBlock.Writer blocks, @Nullable Long changeVersion, long timeMs, boolean copy) {
        return blocks.write(sent + 1, changeVersion, timeMs, copy);
    }

    /** The sequence number of the record being made. */
    SequenceNumber nextSequenceNumber() {
        return new SequenceNumber(id, sent + 1);
    }

    /** About the publication as a whole. It stores no offset: a run has its own first record and first checkpoint. */
    public SourceRecord notice(String prefix, String database, DatabaseVersion now, ControlMessage notice) {
        String name = requireNonNull(publication);
        return control(
                prefix,
                Map.of("publication", name),
                null,
                ControlRecord.write(notice, ofDatabase(prefix, database, now), List.of()));
    }

    /** Connect stores an offset only with a record. */
    public SourceRecord guards(String prefix, String database, DatabaseVersion now, GuardMemory memory) {
        return control(
                prefix,
                GuardMemory.partition(database),
                memory.offset(),
                ControlRecord.write(ControlRecord.GUARDS, ofDatabase(prefix, database, now), List.of()));
    }

    private Struct ofDatabase(String prefix, String database, DatabaseVersion now) {
        Origin origin = new Origin(prefix, database, new TableName("", ""));
        return source(
                new SourceBlock.Writer(
                        origin, new RecordVersion(0, 0, false, 0, id, now.version(), databaseId), publication),
                null,
                now.timeMs(),
                false);
    }

    private SourceRecord control(
            String prefix, Map<String, ?> partition, @Nullable Map<String, ?> offset, Struct value) {
        return new SourceRecord(
                partition,
                offset,
                publication == null ? ControlRecord.topic(prefix) : TopicNames.publication(prefix, publication),
                kafkaPartition(),
                ControlRecord.KEY_SCHEMA,
                ControlRecord.key(value),
                ControlRecord.SCHEMA,
                value);
    }
}
