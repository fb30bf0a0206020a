/** Opens the dialect that a URL names. */
package io.ctsync.sink.connection;
