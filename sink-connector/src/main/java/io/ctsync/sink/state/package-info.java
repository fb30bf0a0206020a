/** The sink's own tables in the destination: offsets, column lineage, copies, publications and the sync log. */
package io.ctsync.sink.state;
