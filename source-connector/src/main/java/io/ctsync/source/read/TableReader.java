package io.ctsync.source.read;

import static java.util.Objects.requireNonNull;

import io.ctsync.common.jdbc.SqlErrors;
import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.Origin;
import io.ctsync.common.model.TableName;
import io.ctsync.common.record.Notice;
import io.ctsync.common.tsql.CatalogColumn;
import io.ctsync.source.SnapshotMode;
import io.ctsync.source.catalog.CatalogTable;
import io.ctsync.source.catalog.ConstraintCatalog;
import io.ctsync.source.catalog.Moment;
import io.ctsync.source.position.History;
import io.ctsync.source.position.Position;
import io.ctsync.source.position.PositionFormat;
import io.ctsync.source.record.TopicNames;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows one table through its life: first sight, changes of definition, lost history, and its end. */
final class TableReader {
    private static final Logger LOG = LoggerFactory.getLogger(TableReader.class);

    private final TaskScope task;
    private final Origin origin;
    private final SnapshotMode mode;
    private final Outlet outlet;
    private final Definer definer;
    private final Grace untracked;
    private @Nullable RowReader rows;
    private List<CatalogColumn> definedColumns = List.of();
    private @Nullable LocalDateTime definedAt;
    /** Why a new generation is due, with a copy. */
    private @Nullable String copyReason;

    private boolean gone;
    private boolean behind;
    private boolean likelyChanged;

    /** @param alone whether it is its task's only table */
    TableReader(TaskScope task, Origin origin, PositionFormat.@Nullable Stored stored, boolean alone) {
        this.task = task;
        this.origin = origin;
        this.mode = task.config().snapshotMode();
        Position position = stored == null ? null : stored.position();
        this.outlet = new Outlet(task, position);
        this.definer = new Definer(task, origin, outlet);
        this.untracked = new Grace(task.config(), task.pace());
        this.likelyChanged = alone;
        if (stored == null) {
            copyReason = mode == SnapshotMode.NO_DATA ? null : "it has no offset";
        } else if (position == null || position.copy().state() == Position.State.AGAIN) {
            copyReason = "its offset asks for that";
        } else if (!position.publication().equals(task.publication())) {
            copyReason = "it moved to another publication or layout";
        }
    }

    TableName name() {
        return origin.name();
    }

    boolean hasStarted() {
        return outlet.hasPosition() && copyReason == null;
    }

    Position position() {
        return outlet.position();
    }

    boolean isCopying() {
        return isLive() && position().copy().isReading();
    }

    /** Whether it has rows to send that the last cycle left. */
    boolean isHurried() {
        return isCopying() || (isLive() && behind);
    }

    /** Whether it has work that no change at the server would prompt. */
    boolean isBusy() {
        return isHurried()
                || (isLive() && position().changes().needed() < position().version())
                || (isClosing() && outlet.receipts().areIn());
    }

    /** With initial_only, whether there is nothing more to send. */
    boolean isFinished() {
        return mode == SnapshotMode.INITIAL_ONLY
                && hasStarted()
                && position().copy().state() == Position.State.DONE;
    }

    boolean isDefinedAs(CatalogTable table) {
        return hasStarted() && table.modified().equals(definedAt);
    }

    /** Whether it was sent once, and waits for its tracking to come back. */
    boolean isSuspended() {
        return !gone && outlet.hasPosition() && !hasStarted();
    }

    boolean isGone() {
        return gone;
    }

    void markGone() {
        if (!gone) {
            LOG.warn("{} was dropped or renamed. Its topic and its destination tables stay as they are.", origin);
        }
        gone = true;
    }

    void markUntracked() {
        if (outlet.hasPosition()) {
            if (!untracked.lasts()) {
                throw History.untracked(origin, position());
            }
            forgetHistory();
        }
    }

    /** For when tracking was seen to be off, which can leave no trace once it is on again. */
    void forgetHistory() {
        if (hasStarted()) {
            LOG.warn(
                    "Change Tracking is off for {}. The table is copied again if it comes back within 15 minutes.",
                    origin);
            copyReason = "its tracking was turned off and on";
        }
    }

    void checkHistory(CatalogTable table, Moment now) {
        gone = false;
        untracked.reset();
        if (hasStarted()) {
            History.gap(position(), table, requireNonNull(table.minValidVersion()), now)
                    .ifPresentOrElse(
                            cause -> lose(table, cause),
                            () -> outlet.advance(position()
                                    .with(position().identity().knowingFork(now.recoveryFork()))
                                    .with(new Position.Changes(
                                            position().version(),
                                            position().changes().key(),
                                            position().version()))));
        }
    }

    boolean couldHideTruncate() {
        return hasStarted() && History.couldHideTruncate(position());
    }

    void checkSurvivors(Snapshot snapshot, CatalogTable table) throws SQLException {
        if (!requireNonNull(rows).hasSurvivors(snapshot)) {
            lose(table, History.TRUNCATED);
        }
    }

    void define(Snapshot snapshot, CatalogTable table, List<CatalogColumn> catalog, TopicNames topics)
            throws SQLException {
        named(() -> {
            if (!hasStarted()) {
                rows = definer.start(snapshot, table, catalog, topics.of(name()), copyReason);
                copyReason = null;
            } else if (!catalog.equals(definedColumns)) {
                rows = definer.follow(snapshot, table, catalog);
            } else {
                definer.requireTrueValues(
                        snapshot, catalog, requireNonNull(rows).columns());
            }
        });
        definedColumns = catalog;
        definedAt = table.modified();
    }

    /** If so, it is read unasked: asking whether it changed can cost the server as much as listing the changes. */
    boolean isLikelyChanged() {
        return likelyChanged;
    }

    /** @param rowsPerTurn after how many changes it may make way for other tables */
    void readChanges(Snapshot snapshot, boolean changed, long rowsPerTurn) throws SQLException {
        long sent = task.run().sent();
        long version = position().version();
        if (changed) {
            named(() -> behind = !requireNonNull(rows).sendChanges(snapshot, rowsPerTurn, task.pace()));
        } else {
            behind = false;
        }
        if (task.run().sent() > sent) {
            likelyChanged = true;
        } else {
            likelyChanged &= version == snapshot.now().version();
            outlet.advance(position()
                    .with(snapshot.reached(position().changes(), snapshot.now().version(), List.of())));
        }
    }

    /** For a version whose rows a call stands for. */
    void passOver(long version) {
        if (position().version() < version) {
            outlet.advance(position().with(Position.Changes.upTo(version)));
        }
    }

    /** Whether a copy has sent all its rows. */
    boolean isCopied() {
        return position().identity().fullCopy() && position().copy().state() == Position.State.DONE;
    }

    /** Whether some of its rows or columns aren't sent. */
    boolean isFiltered() {
        return asSent().filtered() || asSent().columns().size() < definedColumns.size();
    }

    boolean hasGeneratedColumn() {
        return definedColumns.stream().anyMatch(CatalogColumn::generated);
    }

    void copy(Snapshot snapshot, Allowance allowance) throws SQLException {
        // A publication's roster announces the end, but initial_only must also know that a checkpoint followed it.
        Position.State end = task.isPublication() && mode != SnapshotMode.INITIAL_ONLY
                ? Position.State.DONE
                : Position.State.CLOSING;
        named(() -> requireNonNull(rows).copier().sendChunk(snapshot, allowance, end));
        if (!isCopying()) {
            LOG.info(
                    "The copy of {} is complete, with {} rows.",
                    origin,
                    position().copy().rows());
        }
    }

    /** Whether the end of its copy is still to be announced. */
    boolean isClosing() {
        return isLive() && position().copy().state() == Position.State.CLOSING;
    }

    void close(Snapshot snapshot) throws SQLException {
        RowReader reader = requireNonNull(rows);
        if (task.isPublication()) {
            reader.sendPosition(snapshot, position().with(position().copy().endedAs(Position.State.DONE)));
        } else if (outlet.receipts().areIn()) {
            named(() -> reader.copier().close(snapshot));
        }
    }

    void beat(Snapshot snapshot) {
        if (outlet.isAhead()) {
            requireNonNull(rows).sendPosition(snapshot, position());
        }
    }

    Notice.Content digest(Snapshot snapshot) throws SQLException {
        return requireNonNull(rows).digest(snapshot);
    }

    void announce(Snapshot snapshot, Notice notice) {
        requireNonNull(rows).announce(snapshot, notice);
    }

    ConstraintCatalog.Sent asSent() {
        return new ConstraintCatalog.Sent(
                name(), requireNonNull(rows).columns(), task.selection().filter(name()) != null);
    }

    private boolean isLive() {
        return !gone && hasStarted();
    }

    private void lose(CatalogTable table, String cause) {
        if (mode != SnapshotMode.WHEN_NEEDED) {
            throw History.lost(origin, position(), requireNonNull(table.minValidVersion()), cause);
        }
        LOG.warn(
                "Change Tracking history is lost for {}, which was sent up to version {}: {}.",
                origin,
                position().version(),
                cause);
        copyReason = cause;
    }

    private void named(SqlSession.Work reading) throws SQLException {
        try {
            reading.run();
        } catch (SQLException e) {
            throw SqlErrors.explained("While reading " + origin + ": ", e, "");
        }
    }
}
