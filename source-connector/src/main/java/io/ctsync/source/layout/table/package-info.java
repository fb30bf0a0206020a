/** The table layout, in which each table has a topic of its own, and the tables take turns. */
package io.ctsync.source.layout.table;
