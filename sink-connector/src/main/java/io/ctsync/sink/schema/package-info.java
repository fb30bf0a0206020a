/** Finds, claims, creates and alters destination tables, and binds source columns to them. */
package io.ctsync.sink.schema;
