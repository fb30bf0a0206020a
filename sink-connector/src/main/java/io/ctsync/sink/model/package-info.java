/** The sink's values: decoded records, and how their columns are bound to a destination's. */
package io.ctsync.sink.model;
