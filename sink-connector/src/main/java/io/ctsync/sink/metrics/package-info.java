/** The sink task's JMX beans. */
package io.ctsync.sink.metrics;
