/** ctsync resync, which has tables copied again. */
package io.ctsync.cli.resync;
