/** Reading and writing SQL Server's values and catalog exactly, for both connectors. */
package io.ctsync.common.sqlserver;
