/** Notices what has gone wrong outside a batch, holds what keeps failing, and asks the source for copies. */
package io.ctsync.sink.recovery;
