package io.ctsync.sink.dialect.sqlserver;

import io.ctsync.common.jdbc.SqlErrors;
import io.ctsync.sink.dialect.StagedTable;
import io.ctsync.sink.dialect.TableWriter;
import io.ctsync.sink.model.Binding;
import java.sql.SQLException;
import java.util.List;

/** Writes rows into a SQL Server table. They are always staged, since values must be converted at the server. */
record SqlServerTableWriter(SqlServerDialect dialect, Binding binding) implements TableWriter {
    @Override
    public StagedTable stage(int number, boolean unordered) {
        return dialect.stage(binding, number, unordered, (steps, sql, stage) -> write(steps, sql));
    }

    private long[] write(List<StagedTable.Step> steps, ApplySql sql) throws SQLException {
        try {
            return dialect.session().count(sql.batch(steps, sql::intoTable));
        } catch (SQLException e) {
            // Only after a bad row is the connection used again, so only then must the setting be put back.
            if (SqlErrors.isBadRow(e) && sql.endIdentityInsert().isPresent()) {
                dialect.session().execute(sql.endIdentityInsert().get());
            }
            throw e;
        }
    }
}
