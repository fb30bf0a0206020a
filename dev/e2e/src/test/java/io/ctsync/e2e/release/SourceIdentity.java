package io.ctsync.e2e.release;

import static java.util.Objects.requireNonNull;

import io.ctsync.testkit.TestDatabase;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What the server chooses anew each time that a source database is built, and the version that it has reached. */
record SourceIdentity(long version, String recoveryFork, Map<String, Table> tables) {
    /** A create date is a record's field, a part of a header, or a property of the sink's JSON. */
    private static final Pattern CREATED = Pattern.compile("(table_?[cC]reated\\D{1,12})([1-9]\\d*)");

    record Table(long objectId, long created) {}

    static SourceIdentity of(TestDatabase source) {
        Map<String, Table> tables = new TreeMap<>();
        for (List<Object> row : source.query("SELECT name, object_id, create_date FROM sys.tables")) {
            long created =
                    ((LocalDateTime) row.get(2)).toInstant(ZoneOffset.UTC).toEpochMilli();
            tables.put((String) row.get(0), new Table(((Number) row.get(1)).longValue(), created));
        }
        List<Object> database = source.query("SELECT CHANGE_TRACKING_CURRENT_VERSION(), recovery_fork_guid"
                        + " FROM sys.database_recovery_status WHERE database_id = DB_ID()")
                .get(0);
        return new SourceIdentity((Long) database.get(0), database.get(1).toString(), tables);
    }

    /** Puts the rebuilt database's create dates in place of the recorded ones. */
    String translate(String text, SourceIdentity rebuilt) {
        Map<String, Long> dates = new HashMap<>();
        tables.forEach((name, table) -> dates.put(Long.toString(table.created), rebuilt.tables.get(name).created));
        return CREATED.matcher(text).replaceAll(date -> "$1" + requireNonNull(dates.get(date.group(2)), date.group()));
    }

    /** Puts the rebuilt database's object id and recovery fork in place of the recorded ones. */
    Map<String, Object> translate(Stage.Offset stored, SourceIdentity rebuilt) {
        Map<String, Object> offset = new HashMap<>(stored.offset());
        if (!stored.table().isEmpty()) {
            offset.replace(
                    "object_id", tables.get(stored.table()).objectId, rebuilt.tables.get(stored.table()).objectId);
        }
        offset.replace("recovery_fork", recoveryFork, rebuilt.recoveryFork);
        return offset;
    }
}
