/** What the sink asks of Kafka itself, since Connect tells a task nothing of its topics but their records. */
package io.ctsync.sink.cluster;
