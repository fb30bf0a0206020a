/** Makes Connect's records, and queues them for poll(). */
package io.ctsync.source.emit;
