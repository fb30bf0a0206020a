/** Tables, columns, types and constraints as SQL Server has them. */
package io.ctsync.common.model;
