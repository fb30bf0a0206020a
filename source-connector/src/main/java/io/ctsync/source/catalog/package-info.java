/** Reads the source database's settings, tables, constraints, permissions and announced calls. */
package io.ctsync.source.catalog;
