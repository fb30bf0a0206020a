package io.ctsync.sink.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The procedures that take a table's rows. The bound columns are the upsert's parameters.
 *
 * @param delete null if deletes aren't applied
 * @param deleteKey its parameters for the key's columns, in order
 */
public record Delegation(Procedure upsert, @Nullable Procedure delete, List<TargetColumn> deleteKey) {}
