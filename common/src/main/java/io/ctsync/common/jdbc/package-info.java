/** Connections that can be cancelled, and the classes of database errors. */
package io.ctsync.common.jdbc;
