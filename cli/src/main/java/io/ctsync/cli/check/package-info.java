/** ctsync check, which finds what stands in replication's way and prints the script that fixes it. */
package io.ctsync.cli.check;
