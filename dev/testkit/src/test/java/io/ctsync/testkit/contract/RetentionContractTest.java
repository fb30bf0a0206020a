package io.ctsync.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.ctsync.testkit.SqlServer;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class RetentionContractTest extends Contract {
    private static final SqlServer OWN_SERVER = SqlServer.start();

    @Override
    SqlServer server() {
        return OWN_SERVER;
    }

    @AfterAll
    static void stop() {
        OWN_SERVER.close();
    }

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS) // A real server's cleanup cannot be hurried.
    void cleanupRaisesEveryTablesMinimumAndATooOldVersionIsNoError() {
        sql.run("CREATE TABLE quiet (id int PRIMARY KEY)", "ALTER TABLE quiet ENABLE CHANGE_TRACKING");
        sql.run("INSERT t VALUES (1, 'a')", "INSERT t VALUES (2, 'a')");

        OWN_SERVER.expireHistory(database);
        sql.run("INSERT t VALUES (3, 'a')");

        assertThat(sql.rows("SELECT min_valid_version FROM sys.change_tracking_tables"))
                .containsExactly("2", "2");
        assertThat(changes(sql, 0)).contains("I|3");
    }
}
