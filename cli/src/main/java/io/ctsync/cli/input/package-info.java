/** The options that all commands share, and the connector files that they name. */
package io.ctsync.cli.input;
