package io.ctsync.e2e.pipeline;

import io.ctsync.testkit.TestDatabase;

/** The ways to lose the history of t, each of which leaves it with the one row (9, 'after'). */
enum Loss {
    TRUNCATE,
    TABLE_OFF_AND_ON,
    DATABASE_OFF_AND_ON,
    REBUILD;

    private static final String OFF = "ALTER TABLE %s DISABLE CHANGE_TRACKING";
    private static final String ON = "ALTER TABLE %s ENABLE CHANGE_TRACKING";
    private static final String INSERT = "INSERT t (id, v) VALUES (9, 'after')";

    /** @param other the database's other tracked table */
    String[] statements(TestDatabase database, String other) {
        String tracking = "ALTER DATABASE " + database.name() + " SET CHANGE_TRACKING = ";
        return switch (this) {
            case TRUNCATE -> new String[] {"TRUNCATE TABLE t", INSERT};
            case TABLE_OFF_AND_ON -> new String[] {OFF.formatted("t"), "DELETE t", INSERT, ON.formatted("t")};
            case DATABASE_OFF_AND_ON ->
                new String[] {
                    OFF.formatted("t"),
                    OFF.formatted(other),
                    tracking + "OFF",
                    "DELETE t",
                    tracking + "ON",
                    ON.formatted("t"),
                    ON.formatted(other),
                    INSERT
                };
            case REBUILD ->
                new String[] {
                    "DROP TABLE t",
                    "CREATE TABLE t (v nvarchar(80), id int PRIMARY KEY, added int)",
                    INSERT,
                    ON.formatted("t")
                };
        };
    }
}
