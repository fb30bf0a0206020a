package io.ctsync.source.config;

import io.ctsync.common.config.NamePattern;
import io.ctsync.common.model.TableName;
import java.util.List;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;

/**
 * A copy that is asked for in the config, for where Connect's REST API is out of reach.
 *
 * @param text empty if there is no request
 */
public record ResyncRequest(String text, List<NamePattern> tables) {
    public static final String TEXT = "resync.request";
    public static final String TABLES = "resync.table.list";

    static ConfigDef define(ConfigDef definition) {
        return definition
                .define(
                        TEXT,
                        ConfigDef.Type.STRING,
                        "",
                        Importance.LOW,
                        "Any text. Each new one has the tables of `" + TABLES + "` copied again, once.")
                .define(
                        TABLES,
                        ConfigDef.Type.LIST,
                        "",
                        Importance.LOW,
                        "Patterns for the tables that `" + TEXT + "` is about. Empty means all of them.");
    }

    public static ResyncRequest of(SourceConfig config) {
        return new ResyncRequest(config.getString(TEXT), NamePattern.listOf(TABLES, config.getList(TABLES)));
    }

    /** @param seen the text that the table's offset remembers */
    public boolean asksFor(TableName table, String seen) {
        return !text.isEmpty()
                && !text.equals(seen)
                && (tables.isEmpty() || NamePattern.anyMatches(tables, table.toString()));
    }
}
