package io.ctsync.common.wire;

import io.ctsync.common.LoneSurrogates;
import io.ctsync.common.model.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The header that holds a row's {@link LoneSurrogates} patches by column id, as in c2=1.d83d&amp;c5=0.dc00. */
public final class SurrogateHeader {
    public static final String NAME = "ctsync.surrogates";

    private SurrogateHeader() {}

    /** Null for the usual row, which needs none. */
    public static @Nullable String of(List<Column> columns, @Nullable Object[] values) {
        String header = null;
        for (int i = 0; i < values.length; i++) {
            if (values[i] instanceof String text && LoneSurrogates.occurIn(text)) {
                header = (header == null ? "" : header + "&") + prefix(columns.get(i)) + LoneSurrogates.patch(text);
            }
        }
        return header;
    }

    public static void restore(String header, List<Column> columns, @Nullable Object[] values) {
        for (String entry : header.split("&", -1)) {
            for (int i = 0; i < values.length; i++) {
                String prefix = prefix(columns.get(i));
                if (entry.startsWith(prefix) && values[i] instanceof String text) {
                    values[i] = LoneSurrogates.restored(text, entry.substring(prefix.length()));
                }
            }
        }
    }

    private static String prefix(Column column) {
        return "c" + column.id() + "=";
    }
}
