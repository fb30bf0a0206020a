package io.ctsync.sink.dialect.postgres;

import io.ctsync.common.Digest;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.dialect.KeyLedger;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.model.TargetColumn;
import java.sql.SQLException;
import java.util.List;

/**
 * One table holds, for each folded key, its last stamp and the spelling that its row has, or none if that was deleted. So keys
 * match as at the source while the tables keep ordinary collations, under which LIKE and every index work.
 */
record PostgresLedger(SqlSession session, String name) implements KeyLedger {
    private static final String HAS_SCOPES =
            "SELECT 1 FROM pg_attribute WHERE attrelid = to_regclass(?) AND attname = 'scope'";

    /** Names the entries of one source table in one destination table. */
    static String scope(TableName table, Origin origin) {
        return Digest.of(32, table.schema(), table.table(), origin.id());
    }

    /** The first release had no scopes. Its entries get theirs when their keys are next written. */
    void ensure() throws SQLException {
        if (!hasScopes()) {
            session.execute("CREATE TABLE IF NOT EXISTS " + name
                    + " (id text COLLATE \"C\" PRIMARY KEY, generation bigint NOT NULL, version bigint NOT NULL, spelling text);"
                    + " ALTER TABLE " + name + " ADD COLUMN IF NOT EXISTS scope text COLLATE \"C\";"
                    + " CREATE INDEX IF NOT EXISTS ctsync_keys_scope ON " + name + " (scope, generation);"
                    + " CREATE INDEX IF NOT EXISTS ctsync_keys_deleted ON " + name
                    + " (scope) WHERE spelling IS NULL AND scope IS NOT NULL");
        }
    }

    @Override
    public boolean prune(Binding binding, long generation, long version) throws SQLException {
        if (!binding.keyHasSpellings()) {
            return false;
        }
        String passed = "spelling IS NULL AND (generation, version) <= (" + generation + ", " + version + ")";

        return session.count("DELETE FROM " + name + " WHERE id IN (SELECT id FROM " + name + " WHERE scope = '"
                        + scope(binding.table(), binding.origin()) + "' AND " + passed + " LIMIT " + ENTRIES_PER_PRUNE
                        + ")")[0]
                >= ENTRIES_PER_PRUNE;
    }

    @Override
    public void forgetBefore(TableName table, Origin origin, long generation) throws SQLException {
        if (hasScopes()) {
            session.call(
                    "DELETE FROM " + name + " WHERE scope = ? AND generation < ?",
                    List.of(scope(table, origin), generation));
        }
    }

    @Override
    public void drop(TableName table, Origin origin, List<TargetColumn> key) throws SQLException {
        forgetBefore(table, origin, Long.MAX_VALUE);
    }

    private boolean hasScopes() throws SQLException {
        return session.exists(HAS_SCOPES, List.of(name));
    }
}
