/** The source's Connector and Task, which Connect calls. No other package of the source imports this one. */
package io.ctsync.source;
