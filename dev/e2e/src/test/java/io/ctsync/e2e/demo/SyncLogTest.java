package io.ctsync.e2e.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.e2e.harness.Destination;
import io.ctsync.testkit.TestDatabase;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A healthy run of the demo never shows that it would notice a mismatch or a stale verdict. */
class SyncLogTest {
    @ParameterizedTest
    @EnumSource
    void findsAMismatchBeyondTheTailAndCountsOnlyFreshVerdicts(Destination destination) {
        try (TestDatabase database = destination.createDatabase()) {
            database.execute("CREATE SCHEMA ctsync", """
                    CREATE TABLE ctsync.ctsync_log (logged_at date, table_name varchar(9), from_version bigint,
                        to_version bigint, rows_inserted bigint, rows_updated bigint, rows_deleted bigint,
                        lag_ms bigint, status varchar(10), detail varchar(20))
                    """, """
                    INSERT INTO ctsync.ctsync_log (logged_at, table_name, to_version, status, detail) VALUES
                        ('2024-01-01', 'a', 5, 'MISMATCH', 'one row more'), ('2024-01-02', 'b', 9, 'OK', NULL),
                        ('2024-01-03', 'a', 9, 'APPLIED', NULL), ('2024-01-04', 'b', 10, 'OK', NULL)
                    """);
            SyncLog log = new SyncLog(database);

            assertThat(log.tablesVerifiedSince(5)).isEqualTo(2);
            assertThat(log.tablesVerifiedSince(9)).isEqualTo(1);
            assertThat(log.mismatches()).containsExactly("a at version 5: one row more");
            assertThat(log.tail(2))
                    .containsExactly(
                            "time        table  from  to  inserted  updated  deleted  lag ms  status   detail",
                            "2024-01-03  a            9                                       APPLIED",
                            "2024-01-04  b            10                                      OK");
        }
    }
}
