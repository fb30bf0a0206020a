package io.ctsync.sink.layout.publication;

import io.ctsync.common.check.Finding;
import io.ctsync.sink.config.SinkConfig;
import io.ctsync.sink.metrics.SinkMetrics;
import io.ctsync.sink.model.DecodedRecord;
import io.ctsync.sink.state.StateTables;
import io.ctsync.sink.state.UnitOfWork;
import io.ctsync.sink.write.ChangeRouter;
import io.ctsync.sink.write.CopyTracker;
import io.ctsync.sink.write.OffsetCommitter;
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
            OffsetCommitter committer,
            SinkMetrics metrics) {
        this.router = router;
        this.work = work;
        this.state = state;
        this.copies = copies;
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

    public void write(TopicPartition partition, List<DecodedRecord> records) throws SQLException {
        publications.computeIfAbsent(partition, this::open).accept(records);
    }

    private Publication open(TopicPartition partition) {
        Finding.requireNoProblem(findings(router.config()));
        return new Publication(
                partition,
                new Window(router, work, state.lineage(), stageNumbers),
                new WindowApplier(partition, router, work, state, copies, committer),
                new Verifier(router, committer, metrics),
                new CallRunner(router.dialect(), router.config(), state),
                committer,
                metrics);
    }
}
