package io.ctsync.sink.dialect;

import io.ctsync.common.jdbc.SqlSession;
import io.ctsync.common.model.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A foreign key with a delete action. */
public record Cascade(String name, TableName child, List<String> columns, List<String> parentColumns) {
    /** @param query gives the key's name, the child's schema and name, and a pair of columns, one pair per row */
    public static List<Cascade> read(SqlSession session, String query, String parent) throws SQLException {
        Map<List<Object>, Cascade> found = new LinkedHashMap<>();
        session.forEach(query, List.of(parent), row -> {
            Cascade empty = new Cascade(
                    row.getString(1),
                    new TableName(row.getString(2), row.getString(3)),
                    new ArrayList<>(),
                    new ArrayList<>());
            Cascade cascade = found.computeIfAbsent(List.of(empty.name(), empty.child()), unused -> empty);
            cascade.columns().add(row.getString(4));
            cascade.parentColumns().add(row.getString(5));
        });
        return List.copyOf(found.values());
    }
}
