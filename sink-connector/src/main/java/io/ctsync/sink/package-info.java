/** The sink's Connector and Task, which Connect calls. No other package of the sink imports this one. */
package io.ctsync.sink;
