/** Turns Connect's records into changes. */
package io.ctsync.sink.decode;
