/** Read-only access to the source and the destination, as the connectors see them. */
package io.ctsync.cli.db;
