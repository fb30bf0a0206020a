/** How values of each SQL type are written as Connect data, as text and into digests. */
package io.ctsync.common.types;
