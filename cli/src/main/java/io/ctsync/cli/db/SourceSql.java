package io.ctsync.cli.db;

import io.ctsync.common.model.TableName;
import io.ctsync.common.sqlserver.Tsql;
import io.ctsync.source.config.RowFilter;

/** The T-SQL that the command line sends to the source, besides the source connector's own. All of it only reads. */
public final class SourceSql {
    public static final String PERMISSIONS =
            "SELECT HAS_PERMS_BY_NAME(?, 'OBJECT', 'SELECT'), HAS_PERMS_BY_NAME(?, 'OBJECT', 'VIEW CHANGE TRACKING')";

    public static final String FIRST_COMMIT_AFTER =
            "SELECT TOP (1) commit_time FROM sys.dm_tran_commit_table WHERE commit_ts > ? ORDER BY commit_ts";

    public static final String ANNOUNCED_PROCEDURES =
            "SELECT DISTINCT procedure_schema, procedure_name FROM ctsync.ctsync_calls WHERE owns_transaction = 1 ORDER BY procedure_schema, procedure_name";

    private SourceSql() {}

    /** How many keys changed after a version, and the oldest of their versions. */
    public static String changesAfter(TableName table) {
        return "SELECT COUNT_BIG(*), MIN(c.SYS_CHANGE_VERSION) FROM CHANGETABLE(CHANGES " + Tsql.quote(table)
                + ", ?) AS c";
    }

    /** Counts a key column, since COUNT_BIG(*) takes SELECT on every column. */
    public static String countRows(Replicated table) {
        RowFilter filter = table.filter();
        return "SELECT COUNT_BIG(" + Tsql.quote(table.key().get(0).name()) + ") FROM " + Tsql.quote(table.name())
                + " WHERE " + (filter == null ? "1 = 1" : filter.sql());
    }
}
