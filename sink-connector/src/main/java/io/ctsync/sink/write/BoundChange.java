package io.ctsync.sink.write;

import io.ctsync.sink.dialect.TableWriter;
import io.ctsync.sink.model.Binding;
import io.ctsync.sink.model.Change;

/** A change, and the writer that takes it to its destination table. */
public record BoundChange(Change change, TableWriter writer) {
    public Binding binding() {
        return writer.binding();
    }
}
