/** The sink's options, and the names that they give destination tables, columns and procedures. */
package io.ctsync.sink.config;
