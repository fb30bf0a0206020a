/** PostgreSQL as a destination, with all its SQL. */
package io.ctsync.sink.dialect.postgres;
