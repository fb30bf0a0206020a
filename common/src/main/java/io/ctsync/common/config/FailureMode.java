package io.ctsync.common.config;

import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/** What a connector does when one of its tables can't go on. */
public enum FailureMode {
    /** The task stops. */
    FAIL,
    /** That table, or its publication, is held while the others go on, and is tried again until the cause is gone. */
    ISOLATE;

    public static final String KEY = "table.failure.mode";

    public static ConfigDef define(ConfigDef definition) {
        return definition.define(
                KEY,
                ConfigDef.Type.STRING,
                "fail",
                Choices.of(FailureMode.class),
                ConfigDef.Importance.MEDIUM,
                "`fail` stops the task when one table can't go on. `isolate` [holds that table](recovery.md#a-table-that-is-held), or its publication, until the cause is gone.");
    }

    public static FailureMode of(AbstractConfig config) {
        return Choices.get(config, KEY, FailureMode.class);
    }
}
