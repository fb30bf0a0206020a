package io.ctsync.sink.schema;

import io.ctsync.common.check.Finding;
import io.ctsync.common.model.TableName;
import io.ctsync.sink.state.ColumnLineage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a destination table follows its source table to another name or schema.
 *
 * @param former the lineage under the source table's former name
 * @param statements none if the table keeps its name, or has the new one already
 * @param obstacle what the user must do in the sink's place, if anything
 */
public record TableMove(
        ColumnLineage former,
        TableName from,
        TableName to,
        List<String> statements,
        @Nullable Finding obstacle) {}
