/** JMX beans, and logging that doesn't repeat itself. */
package io.ctsync.common.monitor;
