package io.ctsync.sink.dialect.postgres;

import io.ctsync.common.Digest;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.TableName;
import io.ctsync.common.wire.RecordVersion;
import io.ctsync.sink.dialect.Ddl;
import io.ctsync.sink.dialect.StagedTable;
import io.ctsync.sink.model.Batch;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.model.RowCounts;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fills a temporary table by COPY, and applies it. */
final class PostgresStage implements StagedTable {

    private final SqlSession session;
    private final PostgresTransactions transactions;
    private final Binding binding;
    private final StageSql sql;
    private final String ledger;
    private final String scope;
    private final boolean upsertsAtOnce;
    private int loads;
    private boolean hasDeletes;
    private long upserts;
    private boolean hasFreshRows;
    private boolean respelt;

    PostgresStage(
            SqlSession session,
            PostgresTransactions transactions,
            Ddl ddl,
            Binding binding,
            String name,
            TableName ledger,
            boolean upsertsAtOnce) {
        this.upsertsAtOnce = upsertsAtOnce;
        this.session = session;
        this.binding = binding;
        this.transactions = transactions;
        this.sql = new StageSql(ddl, binding, name);
        this.ledger = ddl.quote(ledger);
        this.scope = Digest.of(
                32,
                binding.table().schema(),
                binding.table().table(),
                binding.origin().id());
    }

    @Override
    public void load(Batch batch, long firstSequence) throws SQLException {
        if (loads++ == 0) {
            session.execute(sql.create());
            transactions.created(name());
        }
        List<Batch.Row> rows = batch.rows();
        for (Batch.Row row : rows) {
            hasDeletes |= row.delete();
            hasFreshRows |= row.fresh();
            upserts += row.delete() ? 0 : 1;
        }
        boolean folded = binding.keyHasSpellings();
        CopyText.send(
                session,
                sql.copyRows(),
                rows.size(),
                (text, i) -> append(text, rows.get(i), firstSequence + i, folded));
    }

    @Override
    public void yieldTo(StagedTable other) throws SQLException {
        session.execute(sql.yieldTo(((PostgresStage) other).sql));
    }

    @Override
    public String name() {
        return sql.name();
    }

    @Override
    public String selectKeys() {
        return sql.selectKeys();
    }

    @Override
    public RowCounts run(Step... steps) throws SQLException {
        RowCounts counts = RowCounts.NONE;
        for (int i = 0; i < steps.length; i++) {
            if (steps[i] == Step.UPDATE
                    && i + 1 < steps.length
                    && steps[i + 1] == Step.INSERT
                    && upsertsAtOnce
                    && upserts > 0
                    && sql.hasAssignments()) {
                counts = counts.plus(upsert());
                i++;
            } else {
                counts = counts.plus(run(steps[i]));
            }
        }
        return counts;
    }

    /** ON CONFLICT locks a row before it updates it, so a plain UPDATE is quicker where all rows are likely to exist. */
    private RowCounts upsert() throws SQLException {
        if (hasFreshRows) {
            long[] written = session.count(sql.upsert());
            return new RowCounts(0, 0, written[0], written[1]);
        }
        RowCounts updated = run(Step.UPDATE);
        return updated.updated() == upserts ? updated : updated.plus(run(Step.INSERT));
    }

    private RowCounts run(Step step) throws SQLException {
        return switch (step) {
            case SETTLE -> {
                settle();
                yield RowCounts.NONE;
            }
            case REPLACE ->
                new RowCounts(count(respelt || (upserts > 0 && sql.hasOtherIdentity()), sql.replace()), 0, 0, 0);
            case DELETE -> new RowCounts(0, count(hasDeletes, sql.delete()), 0, 0);
            case UPDATE -> new RowCounts(0, 0, count(upserts > 0 && sql.hasAssignments(), sql.update()), 0);
            case INSERT -> new RowCounts(0, 0, 0, count(upserts > 0 && binding.delegation() == null, sql.insert()));
            case DROP -> {
                session.execute(sql.drop());
                transactions.dropped(name());
                yield RowCounts.NONE;
            }
        };
    }

    private long count(boolean needed, String statement) throws SQLException {
        return needed ? session.count(statement)[0] : 0;
    }

    private void settle() throws SQLException {
        if (loads > 1) {
            session.execute(sql.analyze());
        }
        if (loads > 1 || binding.keyHasSpellings()) {
            yieldTo(this);
        }
        if (binding.keyHasSpellings()) {
            session.execute(sql.dropOvertaken(ledger));
            List<String> old = session.list(
                    sql.oldSpellings(ledger), List.of(), row -> StageSql.OLD_SPELLING + "\t" + row.getString(1));
            session.execute(sql.updateLedger(ledger));
            respelt = !old.isEmpty();
            if (respelt) {
                CopyText.send(session, sql.copyKeys(), old.size(), (text, i) -> text.append(old.get(i)));
            }
        }
    }

    private void append(StringBuilder text, Batch.Row row, long sequence, boolean folded) {
        text.append(sequence)
                .append('\t')
                .append(row.delete() ? StageSql.DELETE : StageSql.UPSERT)
                .append(row.copied() ? "\t1\t" : "\t0\t");
        if (folded) {
            RecordVersion stamp = row.stamp();
            @Nullable
            Object[] entry = {
                foldedId(row),
                CopyText.line(row.values(), binding.keySize()),
                stamp == null ? null : stamp.generation(),
                stamp == null ? null : stamp.asOf()
            };
            CopyText.append(text, entry, entry.length);
            text.append('\t');
        }
        CopyText.append(text, row.values(), row.values().length);
    }

    private String foldedId(Batch.Row row) {
        Object[] parts = new Object[binding.keySize() + 1];
        parts[0] = scope;
        for (int i = 0; i < binding.keySize(); i++) {
            parts[i + 1] = KeyFolding.fold(
                    binding.key().get(i).source().type(), row.key().get(i));
        }
        return Digest.of(32, parts);
    }
}
