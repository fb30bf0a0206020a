/** Exit codes, failures, and output for a terminal. */
package io.ctsync.cli.support;
