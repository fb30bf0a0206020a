/** The format of change records, control records and their headers. */
package io.ctsync.common.wire;
