/** Readers and writers of Avro's bytes, compiled once per schema. */
package io.ctsync.avro.codec;
