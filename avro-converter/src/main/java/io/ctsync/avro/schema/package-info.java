/** The mapping between Connect's schemas and Avro's. */
package io.ctsync.avro.schema;
