/** Small helpers whose output is stored: digests, JSON and the release's version. */
package io.ctsync.common;
