/** Runs a task: collects polls into batches, hands them to their layout, and retries. */
package io.ctsync.sink.runtime;
