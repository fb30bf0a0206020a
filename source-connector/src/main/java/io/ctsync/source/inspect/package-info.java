/** Read-only checks of a config and of offsets, for Connect's validation and the command line. */
package io.ctsync.source.inspect;
