package io.ctsync.sink.layout.publication;

import io.ctsync.common.check.Finding;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.metrics.SinkMetrics;
import io.ctsync.sink.model.DecodedRecord;
import io.ctsync.sink.recovery.Detour;
import io.ctsync.sink.recovery.RivalCheck;
import io.ctsync.sink.state.StateTables;
import io.ctsync.sink.state.UnitOfWork;
import io.ctsync.sink.write.ChangeRouter;
import io.ctsync.sink.write.CopyTracker;
import io.ctsync.sink.write.OffsetCommitter;
import io.ctsync.sink.write.Verifier;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/** The publications that one connection applies. */
public final class PublicationLayout {
    private final ChangeRouter router;
    private final UnitOfWork work;
    private final StateTables state;
    private final CopyTracker copies;
    private final Verifier verifier;
    private final OffsetCommitter committer;
    private final SinkMetrics metrics;
    private final Map<TopicPartition, Publication> publications = new HashMap<>();

    /** The numbers of the connection's stages. They are reused, which keeps the server's plan cache small. */
    private final BitSet stageNumbers = new BitSet();

    public PublicationLayout(
            ChangeRouter router,
            UnitOfWork work,
            StateTables state,
            CopyTracker copies,
            Verifier verifier,
            OffsetCommitter committer,
            SinkMetrics metrics) {
        this.router = router;
        this.work = work;
        this.state = state;
        this.copies = copies;
        this.verifier = verifier;
        this.committer = committer;
        this.metrics = metrics;
    }

    /** What rules out applying any publication with this config. */
    public static List<Finding> findings(SinkConfig config) {
        String problem = "With errors.tolerance=all, Connect would skip part of a transaction. Use 'none'.";
        return config.toleratesErrors()
                ? List.of(Finding.Code.INVALID_OPTION.at("errors.tolerance", problem))
                : List.of();
    }

    /** Those of which the connection may hold staged records. */
    public Set<TopicPartition> partitions() {
        return publications.keySet();
    }

    public boolean hasStagedRows() {
        return publications.values().stream().anyMatch(Publication::hasStagedRows);
    }

    public void write(TopicPartition partition, List<DecodedRecord> records, Detour detour) throws SQLException {
        publications
                .computeIfAbsent(partition, unused -> open(partition, detour))
                .accept(records);
    }

    private Publication open(TopicPartition partition, Detour detour) {
        Finding.requireNoProblem(findings(router.config()));
        return new Publication(
                partition,
                detour,
                new RivalCheck(state.replicas(), copies.needs()),
                new Window(router, work, state.lineage(), stageNumbers),
                new WindowApplier(partition, router, work, state, copies, committer),
                verifier,
                new CallRunner(router.dialect(), router.config(), state),
                committer,
                metrics);
    }
}
