/** What the sink needs of a destination database, and the fitting of values to its columns. */
package io.ctsync.sink.dialect;
