/** Remembers what exclusions and row filters keep out of Kafka, under whatever name it has later. */
package io.ctsync.source.guard;
