/** Runs a task's cycles over its tables, and watches for new tables. */
package io.ctsync.source.runtime;
