package io.ctsync.bench.rig;

import io.ctsync.testkit.TestDatabase;
import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** The least that any sink must do: COPY a batch to a temporary table, upsert it, and delete by key. */
public final class CopyLoop {
    /** As many as our sink gathers. */
    public static final int BATCH = 20_000;

    private static final String UPSERT = "INSERT INTO " + Orders.TABLE + " SELECT * FROM stage ON CONFLICT (id)"
            + " DO UPDATE SET (" + Orders.columns("").replaceFirst("id, ", "") + ") = ("
            + Orders.columns("EXCLUDED.").replaceFirst("EXCLUDED.id, ", "") + ")";

    private CopyLoop() {}

    /** Gives the seconds. It relies on the data: no key twice, and no text that needs escaping. */
    public static double apply(TestDatabase destination, List<SinkRecord> records) throws SQLException, IOException {
        try (Connection connection = destination.connect();
                Statement statement = connection.createStatement();
                PreparedStatement delete =
                        connection.prepareStatement("DELETE FROM " + Orders.TABLE + " WHERE id = ANY (?)")) {
            statement.execute("CREATE TEMPORARY TABLE stage (LIKE " + Orders.TABLE + ") ON COMMIT DELETE ROWS");
            connection.setAutoCommit(false);
            long start = System.nanoTime();
            for (int from = 0; from < records.size(); from += BATCH) {
                StringBuilder text = new StringBuilder();
                List<@Nullable Object> deleted = new ArrayList<>();
                for (SinkRecord record : records.subList(from, Math.min(records.size(), from + BATCH))) {
                    if (Orders.isChange(record.value())) {
                        add(Orders.row((Struct) record.value()), text, deleted);
                    }
                }
                connection
                        .unwrap(PGConnection.class)
                        .getCopyAPI()
                        .copyIn("COPY stage FROM STDIN", new StringReader(text.toString()));
                statement.execute(UPSERT);
                delete.setArray(1, connection.createArrayOf("bigint", deleted.toArray()));
                delete.execute();
                connection.commit();
            }
            return Rounds.secondsSince(start);
        }
    }

    private static void add(List<@Nullable Object> row, StringBuilder text, List<@Nullable Object> deleted) {
        if (row.size() == 1) {
            deleted.addAll(row);
            return;
        }
        row.forEach(value -> text.append(value == null ? "\\N" : value).append('\t'));
        text.setCharAt(text.length() - 1, '\n');
    }
}
