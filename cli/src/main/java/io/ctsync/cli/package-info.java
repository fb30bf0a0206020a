/** The command line's entry point. */
package io.ctsync.cli;
