/** The source's options, and which tables, columns and rows they select. */
package io.ctsync.source.config;
