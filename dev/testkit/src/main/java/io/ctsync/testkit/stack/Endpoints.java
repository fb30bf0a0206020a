package io.ctsync.testkit.stack;

/**
 * Where the stack listens.
 *
 * @param connect the base URL of Connect's REST API
 * @param kafka the bootstrap server
 * @param registry the base URL of the registry's Confluent-compatible API
 * @param sqlserver a JDBC URL with credentials and no database
 * @param postgres a JDBC URL with credentials
 */
public record Endpoints(String connect, String kafka, String registry, String sqlserver, String postgres) {}
