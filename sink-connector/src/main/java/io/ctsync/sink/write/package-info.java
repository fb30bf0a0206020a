/** The steps of writing that both layouts share: the newest row per key, offsets, copies and calls. */
package io.ctsync.sink.write;
