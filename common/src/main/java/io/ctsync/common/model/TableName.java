package io.ctsync.common.model;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Comparator;

/** A table within one database. */
public record TableName(
        @JsonProperty("schema") String schema,
        @JsonProperty("table") String table) implements Comparable<TableName> {
    private static final Comparator<TableName> ORDER =
            Comparator.comparing(TableName::schema).thenComparing(TableName::table);

    @Override
    public int compareTo(TableName other) {
        return ORDER.compare(this, other);
    }

    /** The form that patterns are matched against and that messages show. Never use it in SQL. */
    @Override
    public String toString() {
        return schema + "." + table;
    }
}
