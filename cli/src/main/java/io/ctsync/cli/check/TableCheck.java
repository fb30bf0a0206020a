package io.ctsync.cli.check;

import io.ctsync.cli.db.Replicated;
import io.ctsync.cli.db.ScriptSql;
import io.ctsync.cli.db.SourceDb;
import io.ctsync.cli.db.SourceSql;
import io.ctsync.common.config.NamePattern;
import io.ctsync.common.model.Column;
import io.ctsync.common.model.Kind;
import io.ctsync.common.model.TableName;
import io.ctsync.common.sqlserver.CatalogColumn;
import io.ctsync.common.sqlserver.Tsql;
import io.ctsync.source.catalog.CatalogTable;
import io.ctsync.source.config.Publications;
import io.ctsync.source.config.Selection;
import io.ctsync.source.sql.FixSql;
import io.ctsync.source.sql.TableSql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The keys, tracking and permissions of the source's tables, including those that aren't tracked or visible yet. */
final class TableCheck {
    /** A pattern that can only mean one table. */
    private static final Pattern PLAIN_NAME =
            Pattern.compile("([^.\\\\*+?|()\\[\\]{}^]+)\\\\?\\.([^.\\\\*+?|()\\[\\]{}^]+)");

    private static final Pattern PLAIN_SCHEMA = Pattern.compile("(\\w+)\\\\?\\..*");

    private final SourceDb source;
    private final Selection selection;
    private final String user;
    private final List<Finding> findings = new ArrayList<>();
    private final List<Replicated> replicated = new ArrayList<>();

    TableCheck(SourceDb source) {
        this.source = source;
        this.selection = source.config().selection();
        this.user = source.database().user();
    }

    List<Replicated> replicated() {
        return replicated;
    }

    List<Finding> run() throws SQLException {
        List<Replicated> selected = source.selected();
        List<NamePattern> patterns = new ArrayList<>(selection.tableIncludes());
        if (!selection.publications().patterns().containsKey(Publications.DEFAULT) && patterns.isEmpty()) {
            selection.publications().patterns().values().forEach(patterns::addAll);
        }
        // With no pattern the config means the tables that are tracked, so the others are wanted only if there is none.
        boolean wantsUntracked = !patterns.isEmpty()
                || selected.stream().noneMatch(table -> table.catalog().tracked());
        for (Replicated table : selected) {
            if ((table.catalog().tracked() || wantsUntracked) && checkTracking(table)) {
                Optional<String> guarded = source.guardProblem(table);
                guarded.ifPresent(problem -> findings.add(Finding.problem(table.name(), problem, List.of())));
                warnOfComputedColumns(table);
                checkPermissions(table, guarded.isPresent() || source.mayKeepOutMore());
                replicated.add(table);
            }
        }
        List<CatalogTable> visible = source.catalog().allTables();
        for (NamePattern pattern : patterns) {
            if (visible.stream().noneMatch(table -> pattern.matches(table.name().toString()))) {
                checkUnmatched(pattern);
            }
        }
        if (patterns.isEmpty() && visible.isEmpty()) {
            findings.add(Finding.problem(
                    user,
                    "This user sees no table. The script lets it see those of the schema dbo; check again after that. For other schemas, name the tables in table.include.list.",
                    List.of(ScriptSql.showSchema("dbo", user))));
        }
        return findings;
    }

    private void warnOfComputedColumns(Replicated table) {
        for (CatalogColumn column : table.withheld().isEmpty() ? List.<CatalogColumn>of() : table.columns()) {
            if (column.computed() && table.sent().columns().contains(column.column())) {
                findings.add(Finding.warning(
                        table.name(),
                        "The computed column " + column.column().name()
                                + " is sent. If it is computed from one that is left out, exclude it too.",
                        List.of()));
            }
        }
    }

    /** Returns whether the table can be tracked. */
    private boolean checkTracking(Replicated table) {
        if (table.catalog().tracked()) {
            return true;
        }
        boolean possible = !table.key().isEmpty()
                && table.key().stream().noneMatch(column -> column.type().kind() == Kind.ROWVERSION);
        findings.add(
                possible
                        ? Finding.problem(
                                table.name(), "Change Tracking is off.", List.of(FixSql.enableTracking(table.name())))
                        : Finding.problem(
                                table.name(),
                                "Change Tracking needs a primary key, with no rowversion in it. Add one, or put the table in table.exclude.list.",
                                List.of()));
        return possible;
    }

    /** @param inDoubt whether a grant could open what a guard is keeping out */
    private void checkPermissions(Replicated table, boolean inDoubt) throws SQLException {
        TableName name = table.name();
        List<Column> sent = table.sent().columns();
        List<Boolean> has = source.session()
                .one(
                        SourceSql.PERMISSIONS,
                        List.of(Tsql.quote(name), Tsql.quote(name)),
                        row -> List.of(row.getInt(1) == 1, row.getInt(2) == 1));
        // Grants on single columns don't show at the table's level.
        if (!has.get(0) && source.access().isDenied(TableSql.probeColumns(name, sent))) {
            // A filter may read a column that isn't sent.
            boolean byColumn = table.filter() == null && !table.withheld().isEmpty();
            findings.add(
                    inDoubt
                            ? Finding.problem(
                                    name,
                                    "The user " + user
                                            + " lacks SELECT. The script grants it once the exclusions and filters are in order.",
                                    List.of())
                            : Finding.problem(
                                    name,
                                    "The user " + user + " lacks SELECT."
                                            + (byColumn
                                                    ? " The script grants the columns that are sent, so one that is added later needs its own grant."
                                                    : ""),
                                    List.of(
                                            byColumn
                                                    ? ScriptSql.grantColumns(name, sent, user)
                                                    : FixSql.grant("SELECT", name, user))));
        }
        if (!has.get(1)) {
            findings.add(Finding.problem(
                    name,
                    "The user " + user + " lacks VIEW CHANGE TRACKING.",
                    List.of(FixSql.grant("VIEW CHANGE TRACKING", name, user))));
        }
    }

    private void checkUnmatched(NamePattern pattern) throws SQLException {
        Matcher plain = PLAIN_NAME.matcher(pattern.toString());
        if (plain.matches()) {
            TableName name = new TableName(plain.group(1), plain.group(2));
            boolean whole = selection.columnIncludes().isEmpty()
                    && selection.columnExcludes().isEmpty();
            findings.add(
                    source.access().problemWithHidden(name).isEmpty()
                            ? Finding.problem(
                                    name,
                                    "There is no such table in "
                                            + source.database().name() + ". Correct the name in the config.",
                                    List.of())
                            : Finding.problem(
                                    name,
                                    "The user " + user
                                            + " has no permission on it, so its key and columns can't be checked yet.",
                                    List.of(
                                            ScriptSql.ensureTracking(name),
                                            FixSql.grant(
                                                    whole ? "SELECT, VIEW CHANGE TRACKING" : "VIEW CHANGE TRACKING",
                                                    name,
                                                    user))));
            return;
        }
        Matcher schema = PLAIN_SCHEMA.matcher(pattern.toString());
        findings.add(Finding.problem(
                pattern,
                "It matches no table that the user " + user
                        + " can see. Correct it, or grant VIEW CHANGE TRACKING on its tables, and check again.",
                schema.matches() && pattern.toString().endsWith("..*")
                        ? List.of(ScriptSql.showSchema(schema.group(1), user))
                        : List.of()));
    }
}
