/** Every statement that the source sends or suggests, so that a DBA can review them. */
package io.ctsync.source.sql;
