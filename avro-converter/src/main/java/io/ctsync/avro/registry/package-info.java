/** The client of the schema registry. */
package io.ctsync.avro.registry;
