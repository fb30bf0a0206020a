/** The table layout, in which each batch of records is one transaction. */
package io.ctsync.sink.layout.table;
