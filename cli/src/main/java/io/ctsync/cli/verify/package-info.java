/** ctsync verify, which compares every row while writes go on. */
package io.ctsync.cli.verify;
