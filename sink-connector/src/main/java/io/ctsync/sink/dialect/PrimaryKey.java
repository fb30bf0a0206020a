package io.ctsync.sink.dialect;

import java.util.List;

/**
 * A destination table's primary key.
 *
 * @param drop the statement that removes it
 * @param options what its successor takes over from it, in the destination's own words
 */
public record PrimaryKey(String name, List<String> columns, String drop, String options) {}
