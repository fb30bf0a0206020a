/** Read-only checks and previews, for Connect's validation and the command line. */
package io.ctsync.sink.inspect;
