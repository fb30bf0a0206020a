/** Connect's REST API. */
package io.ctsync.cli.connect;
