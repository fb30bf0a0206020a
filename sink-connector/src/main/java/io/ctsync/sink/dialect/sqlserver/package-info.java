/** SQL Server as a destination, with all its T-SQL. */
package io.ctsync.sink.dialect.sqlserver;
