package io.ctsync.source.config;

import io.ctsync.common.config.NamePattern;
import io.ctsync.common.model.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Which publication each table belongs to. There are none in the table layout. */
public record Publications(Map<String, List<NamePattern>> patterns) {
    public static final String DEFAULT = "all";

    /** The first publication that matches the table. Validation refuses a second. */
    public Optional<String> of(TableName table) {
        return matching(table).stream().findFirst();
    }

    public List<String> matching(TableName table) {
        return patterns.keySet().stream()
                .filter(name -> patterns.getOrDefault(name, List.of()).stream()
                        .anyMatch(pattern -> pattern.matches(table.toString())))
                .toList();
    }

    public boolean admits(TableName table) {
        return patterns.isEmpty() || of(table).isPresent();
    }
}
