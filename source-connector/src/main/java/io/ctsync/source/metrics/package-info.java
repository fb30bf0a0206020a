/** The source task's JMX beans. */
package io.ctsync.source.metrics;
