/** ctsync status, which shows how far each table has come. */
package io.ctsync.cli.status;
