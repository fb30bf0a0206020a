/** An Avro converter for Connect that speaks Confluent's wire format and registry API. */
package io.ctsync.avro;
