package io.ctsync.e2e.release;

import io.ctsync.e2e.harness.Tables;
import java.util.List;
import java.util.regex.Pattern;

/** The foreign keys and secondary unique indexes of a destination's replicated tables. */
final class DestinationConstraints {
    private static final Pattern CREATED =
            Pattern.compile("(?:UNIQUE INDEX|ADD CONSTRAINT) \\[?(\\w+)]? (?:ON dbo|FOREIGN KEY)");

    /** An index that is made again can get its old id, but it moves its table's modify_date. */
    private static final String ON_SQL_SERVER = """
            SELECT i.name, i.index_id, t.modify_date FROM sys.indexes AS i JOIN sys.tables AS t ON t.object_id = i.object_id
            WHERE i.is_unique = 1 AND i.is_primary_key = 0 AND i.is_disabled = 0 AND t.schema_id = SCHEMA_ID('dbo')
            UNION ALL
            SELECT name, object_id, modify_date FROM sys.foreign_keys WHERE is_disabled = 0 AND is_not_trusted = 0""";

    private static final String ON_POSTGRES = """
            SELECT x.relname, x.oid FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
            WHERE i.indisunique AND NOT i.indisprimary AND x.relnamespace = 'dbo'::regnamespace
            UNION ALL
            SELECT conname, oid FROM pg_constraint WHERE contype = 'f' AND convalidated""";

    private DestinationConstraints() {}

    /** Those in force, each with values that change when it is dropped and made again. */
    static List<String> identities(Replication.Replica replica) {
        return Tables.rows(replica.database(), replica.destination().pick(ON_SQL_SERVER, ON_POSTGRES));
    }

    static List<String> namesInForce(Replication.Replica replica) {
        return identities(replica).stream()
                .map(identity -> identity.split("\\|")[0])
                .toList();
    }

    static List<String> namesIn(String dump) {
        return dump.lines()
                .filter(line -> !line.startsWith("INSERT"))
                .flatMap(line -> CREATED.matcher(line).results())
                .map(statement -> statement.group(1))
                .toList();
    }
}
