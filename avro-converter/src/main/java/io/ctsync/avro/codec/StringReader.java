package io.ctsync.avro.codec;

import java.io.IOException;

/** Reads one field's strings. Many repeat from record to record, like a table's name, and then share one object. */
final class StringReader implements ValueReader {
    private static final int LONGEST_KEPT = 256;

    private String last = "";

    @Override
    public String read(Input in) throws IOException {
        String text = in.string(last);
        if (text.length() <= LONGEST_KEPT) {
            last = text;
        }
        return text;
    }
}
