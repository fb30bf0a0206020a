package io.ctsync.source.config;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;
import static org.apache.kafka.common.config.ConfigDef.Type.INT;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.LONG;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import io.ctsync.common.Json;
import io.ctsync.common.config.Choices;
import io.ctsync.common.config.FailureMode;
import io.ctsync.common.config.GuardKeys;
import io.ctsync.common.config.NamePattern;
import io.ctsync.common.config.SignalTopic;
import io.ctsync.common.config.Spelling;
import io.ctsync.common.jdbc.Endpoint;
import io.ctsync.common.model.TableName;
import io.ctsync.common.types.Encoding;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The source's options. */
public final class SourceConfig extends AbstractConfig {
    public static final String TOPIC_PREFIX = "topic.prefix";
    public static final String TOPIC_LAYOUT = "topic.layout";
    public static final String PUBLICATIONS = "publications";
    public static final String VERIFICATION_INTERVAL = "verification.interval.ms";
    public static final String CALLS = "calls.enabled";
    public static final String TABLE_INCLUDE = "table.include.list";
    public static final String TABLE_EXCLUDE = "table.exclude.list";
    public static final String COLUMN_INCLUDE = "column.include.list";
    public static final String COLUMN_EXCLUDE = "column.exclude.list";
    public static final String ROW_FILTER_PREFIX = "row.filter.";
    public static final String GUARD_WAIVERS = "guard.waiver.list";
    public static final String MASKED_COLUMNS = "masked.column.list";
    public static final String ROW_SECURITY_TABLES = "row.security.table.list";
    public static final String SNAPSHOT_MODE = "snapshot.mode";
    public static final String START_VERSION = "snapshot.start.version";
    public static final String ISOLATION = "snapshot.isolation.mode";
    public static final String ROW_BYTES = "max.row.bytes";
    public static final String REQUEST_BYTES = "producer.override.max.request.size";
    public static final String CHUNK_SIZE = "incremental.snapshot.chunk.size";
    public static final String POLL_INTERVAL = "poll.interval.ms";
    public static final String TABLE_POLL_INTERVAL = "table.poll.interval.ms";
    public static final String HEARTBEAT_INTERVAL = "heartbeat.interval.ms";
    public static final String BATCH_SIZE = "max.batch.size";
    public static final String QUEUE_BYTES = "max.queue.size.in.bytes";
    public static final String STALL_TIMEOUT = "queue.stall.timeout.ms";
    public static final String TOMBSTONES = "tombstones.on.delete";
    public static final String TIME_MODE = "time.precision.mode";
    public static final String DECIMAL_MODE = "decimal.handling.mode";

    public static final String APPLICATION = "ctsync-source";

    private static final long KAFKA_REQUEST_BYTES = 1 << 20;
    private static final String TASK_TABLES = "task.tables";
    private static final String TASK_PUBLICATION = "task.publication";
    private static final String TASK_OTHER_TABLES = "task.other.tables";
    private static final Pattern LEGAL_PUBLICATION = Pattern.compile("(?!control$)[A-Za-z0-9_-]{1,100}");
    private static final Pattern LEGAL_PREFIX = Pattern.compile("[A-Za-z0-9._-]{1,100}");

    public SourceConfig(Map<String, String> properties) {
        super(definition(), properties, false);
    }

    public static ConfigDef definition() {
        return withPaceAndEncoding(
                ResyncRequest.define(SignalTopic.define(FailureMode.define(withCopies(whatToRead())))));
    }

    /** The options whose keys hold a name, which Connect's definition has no way to list. */
    public static ConfigDef namedOptions() {
        return new ConfigDef()
                .define(
                        tablesKey("<name>"),
                        LIST,
                        "",
                        Importance.MEDIUM,
                        "A publication's patterns for `schema.table`.")
                .define(
                        ROW_FILTER_PREFIX + "<schema>.<table>",
                        STRING,
                        "",
                        Importance.MEDIUM,
                        "A T-SQL condition that the table's rows must meet.")
                .define(
                        callTablesKey("<schema>.<procedure>"),
                        LIST,
                        "",
                        Importance.LOW,
                        "Patterns for all the tables that the procedure reads or writes. Empty means every replicated table.");
    }

    public static Spelling spelling() {
        return new Spelling(
                Stream.of(definition().names(), namedOptions().names(), SignalTopic.CLIENT_KEYS)
                        .flatMap(Set::stream)
                        .toList(),
                key -> GuardKeys.counterpart(key).map(option -> "Use " + option + ", or remove it."));
    }

    private static ConfigDef whatToRead() {
        return Endpoint.define(
                        "The JDBC URL of the source database, as in `jdbc:sqlserver://host:1433;databaseName=shop`.")
                .define(
                        TOPIC_PREFIX,
                        STRING,
                        ConfigDef.NO_DEFAULT_VALUE,
                        SourceConfig::checkPrefix,
                        Importance.HIGH,
                        "Starts every topic's name. Give each source connector its own.")
                .define(
                        TOPIC_LAYOUT,
                        STRING,
                        "table",
                        ConfigDef.CaseInsensitiveValidString.in("table", "publication"),
                        Importance.MEDIUM,
                        "`table`: one topic per table, and one control topic. `publication`: one per publication, for [a transactional replica](publications.md).")
                .define(
                        PUBLICATIONS,
                        LIST,
                        "",
                        SourceConfig::checkPublications,
                        Importance.MEDIUM,
                        "Names of publications, each with its patterns in `publication.<name>.tables`. Empty means one, named `all`.")
                .define(
                        VERIFICATION_INTERVAL,
                        LONG,
                        21_600_000L,
                        Range.between(0, 31_536_000_000L),
                        Importance.MEDIUM,
                        "The wait between two verifications of a table or a publication, each of which reads all its rows. 0 turns them off.")
                .define(
                        CALLS,
                        BOOLEAN,
                        false,
                        Importance.LOW,
                        "Whether a publication sends [a procedure's call](procedures.md#replicate-a-call) in place of its rows, where that is safe.")
                .define(
                        TABLE_INCLUDE,
                        LIST,
                        "",
                        Importance.HIGH,
                        "Patterns for the `schema.table` names to replicate. Empty means every tracked table.")
                .define(TABLE_EXCLUDE, LIST, "", Importance.MEDIUM, "Patterns for the tables to leave out.")
                .define(
                        COLUMN_INCLUDE,
                        LIST,
                        "",
                        Importance.MEDIUM,
                        "Patterns for the `schema.table.column` names to send, across all tables. Key columns are always sent. Empty means every column.")
                .define(
                        COLUMN_EXCLUDE,
                        LIST,
                        "",
                        Importance.MEDIUM,
                        "Patterns for the columns that must not reach Kafka.")
                .define(
                        GUARD_WAIVERS,
                        LIST,
                        "",
                        Importance.LOW,
                        "Patterns for the tables that are sent as their present names say, whatever [was kept out under earlier names](guards.md).")
                .define(
                        MASKED_COLUMNS,
                        LIST,
                        "",
                        Importance.LOW,
                        "Patterns for the `schema.table.column` names that may be sent [as dynamic data masking shows them](guards.md#what-the-server-hides).")
                .define(
                        ROW_SECURITY_TABLES,
                        LIST,
                        "",
                        Importance.LOW,
                        "Patterns for the tables of which only the rows that [row-level security](guards.md#what-the-server-hides) shows are wanted.");
    }

    private static ConfigDef withCopies(ConfigDef definition) {
        return definition
                .define(
                        SNAPSHOT_MODE,
                        STRING,
                        "initial",
                        Choices.of(SnapshotMode.class),
                        Importance.MEDIUM,
                        "`initial` copies each table once, and stops if its history is lost. `when_needed` then copies it again. `no_data` sends only changes, and `initial_only` only the copy. See [recovery](recovery.md).")
                .define(
                        START_VERSION,
                        LONG,
                        -1L,
                        Range.atLeast(-1),
                        Importance.LOW,
                        "With `no_data`, the version after which a table without an offset starts. -1 means the current one.")
                .define(
                        ISOLATION,
                        STRING,
                        "snapshot",
                        ConfigDef.CaseInsensitiveValidString.in("snapshot", "read_committed"),
                        Importance.LOW,
                        "[`read_committed`](recovery.md#without-snapshot-isolation) needs no snapshot isolation. It gives up whole transactions, and can block writers.")
                .define(
                        ROW_BYTES,
                        LONG,
                        0L,
                        Range.atLeast(0),
                        Importance.LOW,
                        "A larger row is refused with its table and key. 0 means `" + REQUEST_BYTES
                                + "`, or else Kafka's 1 MB.");
    }

    private static ConfigDef withPaceAndEncoding(ConfigDef definition) {
        return definition
                .define(
                        CHUNK_SIZE,
                        INT,
                        50_000,
                        Range.atLeast(1),
                        Importance.LOW,
                        "Rows that a task's copies read per transaction, up to 64 MB. Changes wait for one chunk.")
                .define(
                        POLL_INTERVAL,
                        LONG,
                        500L,
                        Range.atLeast(1),
                        Importance.MEDIUM,
                        "The wait between two looks for changes. An idle look is one query.")
                .define(
                        TABLE_POLL_INTERVAL,
                        LONG,
                        5_000L,
                        Range.atLeast(1),
                        Importance.LOW,
                        "The wait between two looks for newly tracked tables.")
                .define(
                        HEARTBEAT_INTERVAL,
                        LONG,
                        10_000L,
                        Range.atLeast(1),
                        Importance.LOW,
                        "How often idle tables' offsets move forward. Keep it far below Change Tracking's retention.")
                .define(
                        BATCH_SIZE,
                        INT,
                        2048,
                        Range.atLeast(1),
                        Importance.LOW,
                        "The most records that Connect gets at a time.")
                .define(
                        QUEUE_BYTES,
                        LONG,
                        8L << 20,
                        Range.atLeast(1),
                        Importance.LOW,
                        "Roughly how much heap a task's unsent records may take.")
                .define(
                        STALL_TIMEOUT,
                        LONG,
                        30_000L,
                        Range.between(1, 3_600_000),
                        Importance.LOW,
                        "How long, in all, one snapshot transaction waits for Connect to take records.")
                .define(
                        TOMBSTONES,
                        BOOLEAN,
                        true,
                        Importance.LOW,
                        "Whether a tombstone follows each delete, in the table layout.")
                .define(
                        TIME_MODE,
                        STRING,
                        "isostring",
                        Choices.of(Encoding.TimeMode.class),
                        Importance.MEDIUM,
                        "`isostring` is exact. `adaptive` and `connect` are Debezium's numeric forms; see [types](types.md).")
                .define(
                        DECIMAL_MODE,
                        STRING,
                        "precise",
                        Choices.of(Encoding.DecimalMode.class),
                        Importance.MEDIUM,
                        "`precise` and `string` are exact. `double` rounds.");
    }

    public static Map<String, String> forTask(
            Map<String, String> properties, List<TableName> tables, String publication) {
        Map<String, String> config = new HashMap<>(properties);
        config.put(TASK_PUBLICATION, publication);
        config.put(TASK_TABLES, Json.write(tables));
        return config;
    }

    /** The one task that gets this config tells the sinks what all tasks replicate. */
    public static Map<String, String> withOtherTables(Map<String, String> taskConfig, List<TableName> others) {
        Map<String, String> config = new HashMap<>(taskConfig);
        config.put(TASK_OTHER_TABLES, Json.write(others));
        return config;
    }

    public List<TableName> taskTables() {
        return List.of(Json.read((String) requireNonNull(originals().get(TASK_TABLES)), TableName[].class));
    }

    /** The tables of the connector's other tasks. Empty in every task but the one that announces them. */
    public Optional<List<TableName>> otherTables() {
        return Optional.ofNullable((String) originals().get(TASK_OTHER_TABLES))
                .map(json -> List.of(Json.read(json, TableName[].class)));
    }

    /** Null in the table layout. */
    public @Nullable String taskPublication() {
        String name = Objects.toString(originals().get(TASK_PUBLICATION), "");
        return name.isEmpty() ? null : name;
    }

    public static String tablesKey(String publication) {
        return "publication." + publication + ".tables";
    }

    private static String callTablesKey(String procedure) {
        return "call." + procedure + ".tables";
    }

    /** Empty if the config doesn't say. */
    public List<NamePattern> tablesOfCall(TableName procedure) {
        return originals().keySet().stream()
                .filter(callTablesKey(procedure.toString())::equalsIgnoreCase)
                .flatMap(key -> namedPatterns(key).stream())
                .toList();
    }

    public Endpoint endpoint() {
        return new Endpoint(this);
    }

    public String topicPrefix() {
        return getString(TOPIC_PREFIX);
    }

    public SnapshotMode snapshotMode() {
        return Choices.get(this, SNAPSHOT_MODE, SnapshotMode.class);
    }

    public boolean isPublished() {
        return getString(TOPIC_LAYOUT).equalsIgnoreCase("publication");
    }

    public boolean hasTransforms() {
        return !Objects.toString(originals().get("transforms"), "").isBlank();
    }

    public boolean readsSnapshots() {
        return getString(ISOLATION).equalsIgnoreCase("snapshot");
    }

    public long maxRowBytes() {
        String request = Objects.toString(originals().get(REQUEST_BYTES), "").strip();
        return getLong(ROW_BYTES) > 0
                ? getLong(ROW_BYTES)
                : request.matches("\\d{1,10}") ? Long.parseLong(request) : KAFKA_REQUEST_BYTES;
    }

    public Encoding encoding() {
        return new Encoding(
                Choices.get(this, TIME_MODE, Encoding.TimeMode.class),
                Choices.get(this, DECIMAL_MODE, Encoding.DecimalMode.class));
    }

    public Selection selection() {
        Map<String, String> filters = new TreeMap<>();
        originalsWithPrefix(ROW_FILTER_PREFIX)
                .forEach((table, condition) ->
                        filters.put(table, Objects.toString(condition, "").strip()));
        filters.values().removeIf(String::isEmpty);
        return new Selection(
                patterns(TABLE_INCLUDE),
                patterns(TABLE_EXCLUDE),
                patterns(COLUMN_INCLUDE),
                patterns(COLUMN_EXCLUDE),
                filters,
                patterns(GUARD_WAIVERS),
                publications());
    }

    public List<NamePattern> maskedColumns() {
        return patterns(MASKED_COLUMNS);
    }

    public boolean wantsVisibleRowsOnly(TableName table) {
        return NamePattern.anyMatches(patterns(ROW_SECURITY_TABLES), table.toString());
    }

    private Publications publications() {
        if (!isPublished()) {
            return new Publications(Map.of());
        }
        Map<String, List<NamePattern>> patterns = new LinkedHashMap<>();
        for (String name : getList(PUBLICATIONS)) {
            patterns.put(name, namedPatterns(tablesKey(name)));
        }
        return new Publications(
                patterns.isEmpty()
                        ? Map.of(Publications.DEFAULT, List.of(new NamePattern(PUBLICATIONS, ".*")))
                        : patterns);
    }

    private static void checkPublications(String key, @Nullable Object value) {
        if (value instanceof List<?> names
                && !names.stream()
                        .allMatch(name ->
                                LEGAL_PUBLICATION.matcher(name.toString()).matches())) {
            throw new ConfigException(
                    key, value, "Use ASCII letters, digits, hyphens or underscores, and not the name 'control'.");
        }
    }

    private List<NamePattern> namedPatterns(String key) {
        return NamePattern.listOf(
                key, List.of(Objects.toString(originals().get(key), "").split(",")));
    }

    private List<NamePattern> patterns(String key) {
        return NamePattern.listOf(key, getList(key));
    }

    private static void checkPrefix(String key, @Nullable Object value) {
        if (value == null || !LEGAL_PREFIX.matcher(value.toString()).matches()) {
            throw new ConfigException(key, value, "Use 1 to 100 ASCII letters, digits, dots, hyphens or underscores.");
        }
    }
}
