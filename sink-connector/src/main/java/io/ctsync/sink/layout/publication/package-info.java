/** The publication layout, in which all records up to a checkpoint are one transaction. */
package io.ctsync.sink.layout.publication;
