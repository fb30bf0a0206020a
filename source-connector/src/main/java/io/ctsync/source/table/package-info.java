/** Follows one table: its definition, its copy and its changes. */
package io.ctsync.source.table;
