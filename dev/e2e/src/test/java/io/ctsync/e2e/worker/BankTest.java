package io.ctsync.e2e.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.e2e.harness.Tables;
import io.ctsync.testkit.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Whether a reader of the destination sees only states that the source had. One source feeds both destinations. */
class BankTest {
    private static final int WRITERS = 2;
    private static final int STATES_PER_STEP = 5;
    private static final String SQLSERVER_TRUSTED_KEYS = """
            SELECT OBJECT_NAME(parent_object_id), OBJECT_NAME(referenced_object_id) FROM sys.foreign_keys
            WHERE is_disabled = 0 AND is_not_trusted = 0""";
    private static final String POSTGRES_TRUSTED_KEYS = """
            SELECT child.relname, parent.relname FROM pg_constraint AS k
            JOIN pg_class AS child ON child.oid = k.conrelid JOIN pg_class AS parent ON parent.oid = k.confrelid
            WHERE k.contype = 'f' AND k.convalidated
                AND NOT EXISTS (SELECT 1 FROM pg_trigger AS t WHERE t.tgconstraint = k.oid AND t.tgenabled = 'D')""";

    private final List<Repeater> writers = new ArrayList<>();
    private final List<Repeater> readers = new ArrayList<>();
    private Deployment d;
    private Bank bank;
    private List<TestDatabase> replicas;
    private List<Auditor> auditors;

    @BeforeEach
    void openTheBank() throws SQLException {
        d = new Deployment(Destination.SQLSERVER, Destination.SQLSERVER);
        d.to.execute("ALTER DATABASE " + d.to.name() + " SET ALLOW_SNAPSHOT_ISOLATION ON");
        replicas = List.of(d.to, d.addDestination(Destination.POSTGRES));
        auditors = replicas.stream().map(Auditor::new).toList();
        bank = new Bank(d.from);
    }

    @AfterEach
    void close() throws Exception {
        try {
            stop(writers);
        } finally {
            try {
                stop(readers);
            } finally {
                d.close();
            }
        }
    }

    @Test
    void aPublicationIsConsistentInEverySnapshotThroughAKilledWorker() throws Exception {
        startWriters();
        replicate("source-publication.json", Map.of("verification.interval.ms", "1000"));
        for (int i = 0; i < replicas.size(); i++) {
            TestDatabase replica = replicas.get(i);
            d.patiently().until(() -> !logged(replica, "status = 'CONSISTENT'").isEmpty());
            readers.add(auditors.get(i).start());
        }
        auditNewStates();
        d.stack.killWorker();
        d.stack.startWorker();
        auditNewStates();

        stop(writers);
        awaitEqualTables();
        String lastVersion =
                Tables.rows(d.from, "SELECT CHANGE_TRACKING_CURRENT_VERSION()").get(0);
        for (TestDatabase replica : replicas) {
            d.patiently()
                    .untilAsserted(() -> assertThat(
                                    logged(replica, "status IN ('OK', 'MISMATCH') AND to_version >= " + lastVersion))
                            .as("the tables verified in the %s after the last write", replica)
                            .hasSameSizeAs(Bank.TABLES));
            assertThat(Tables.rows(
                            replica, "SELECT table_name, detail FROM ctsync.ctsync_log WHERE status = 'MISMATCH'"))
                    .as("the mismatches in the %s", replica)
                    .isEmpty();
            assertThat(Tables.rows(
                            replica, replica.jdbcUrl().isPostgres() ? POSTGRES_TRUSTED_KEYS : SQLSERVER_TRUSTED_KEYS))
                    .as("the trusted foreign keys of the %s", replica)
                    .isEqualTo(Bank.FOREIGN_KEYS);
        }
        stop(readers);
        assertThat(findings()).isEmpty();
    }

    @Test
    void theTableLayoutFailsTheSameAudit() throws SQLException {
        replicate("source.json", Map.of());
        // The copy is over and passes, so that it is the stream that fails.
        awaitEqualTables();
        for (Auditor auditor : auditors) {
            readers.add(auditor.start());
        }
        auditUntil(auditor -> auditor.statesBeyond(0) > 0);
        assertThat(findings()).isEmpty();

        startWriters();
        auditUntil(auditor -> false);
        assertThat(findings()).isNotEmpty();
    }

    private void replicate(String sourceExample, Map<String, String> overrides) {
        d.create(d.source, d.sourceConfig(sourceExample), overrides);
        d.connect.awaitRunning(d.source);
        for (TestDatabase replica : replicas) {
            String sink = d.sink + "-" + replicas.indexOf(replica);
            d.create(sink, d.sinkConfig(replica), Map.of());
            d.connect.awaitRunning(sink);
        }
    }

    private void startWriters() throws SQLException {
        for (int i = 0; i < WRITERS; i++) {
            writers.add(new Repeater(d.from, Connection.TRANSACTION_READ_COMMITTED, bank::transfer));
        }
    }

    /** A replica that stands still would pass any audit, so each must show several states that are still to come. */
    private void auditNewStates() {
        int soFar = bank.transfers();
        auditUntil(auditor -> auditor.statesBeyond(soFar) >= STATES_PER_STEP);
        assertThat(findings()).isEmpty();
    }

    /** Ends early at the first inconsistent read. */
    private void auditUntil(Predicate<Auditor> done) {
        d.patiently().until(() -> {
            writers.forEach(Repeater::requireNoFailure);
            readers.forEach(Repeater::requireNoFailure);
            return !findings().isEmpty() || auditors.stream().allMatch(done);
        });
    }

    private List<String> findings() {
        return auditors.stream().flatMap(auditor -> auditor.findings().stream()).toList();
    }

    private void awaitEqualTables() {
        for (TestDatabase replica : replicas) {
            d.patiently()
                    .untilAsserted(
                            () -> Bank.TABLES.forEach(table -> Tables.assertEqual(d.from, replica, "dbo", table)));
        }
    }

    /** The tables that have such a row in the sync log. */
    private static List<String> logged(TestDatabase replica, String condition) {
        return Tables.rows(replica, "SELECT DISTINCT table_name FROM ctsync.ctsync_log WHERE " + condition);
    }

    private static void stop(List<Repeater> repeaters) throws InterruptedException, SQLException {
        while (!repeaters.isEmpty()) {
            repeaters.remove(0).close();
        }
    }
}
