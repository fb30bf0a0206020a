package io.ctsync.source.inspect;

import io.ctsync.common.config.Problems;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.types.Encoding;
import io.ctsync.source.catalog.CallLog;
import io.ctsync.source.catalog.Catalog;
import io.ctsync.source.catalog.DatabaseVersion;
import io.ctsync.source.config.SourceConfig;
import java.sql.SQLException;
import java.util.Optional;

/** The part of validation that concerns replicated calls. */
public final class CallValidator {
    private CallValidator() {}

    /** Why the destination could never be known to equal the source at a call's entry. */
    public static Optional<String> configProblem(SourceConfig config) {
        if (!config.getBoolean(SourceConfig.CALLS)) {
            return Optional.empty();
        }
        Encoding encoding = config.encoding();
        String needed = config.selection().publications().patterns().isEmpty()
                ? SourceConfig.TOPIC_LAYOUT + "=publication"
                : !config.readsSnapshots()
                        ? SourceConfig.ISOLATION + "=snapshot"
                        : encoding.decimal() == Encoding.DecimalMode.DOUBLE
                                ? "a " + SourceConfig.DECIMAL_MODE + " that doesn't round"
                                : encoding.time() == Encoding.TimeMode.CONNECT
                                        ? "a " + SourceConfig.TIME_MODE + " that doesn't round"
                                        : null;
        return Optional.ofNullable(needed)
                .map(option ->
                        "Replicating calls needs " + option + ". Set that, or " + SourceConfig.CALLS + "=false.");
    }

    static void checkTables(Problems problems, SourceConfig config, SqlSession session) throws SQLException {
        Optional<DatabaseVersion> now =
                config.getBoolean(SourceConfig.CALLS) ? new Catalog(session).now("") : Optional.empty();
        try {
            if (now.isPresent()) {
                new CallLog(session).probe(now.get().version());
            }
        } catch (SQLException e) {
            problems.add(SourceConfig.CALLS, config.endpoint().describe(e));
        }
    }
}
